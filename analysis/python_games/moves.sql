-- Each move as a row. The events name its seat and its phase, so this needs no rules.

CREATE VIEW stored.move_rows AS
SELECT * EXCLUDE (events, shuffle), stored.source(event) AS place FROM (
    SELECT *, unnest(made) AS event, unnest(range(1, len(made) + 1))::INTEGER AS move
    FROM (SELECT *, stored.moves(events) AS made FROM stored.rows)
);

CREATE VIEW stored.moves AS
SELECT board, table_no::INTEGER AS table_no, hand::INTEGER AS hand, move, stored.seat(place) AS seat,
    stored.by_seat(place, north, east, south, west) AS robot,
    stored.rival(place, north, east, south, west, own.robot, own.opponent) AS opponent,
    stored.phase(event) AS phase, stored.action(event) AS action,
    list_filter(move_notes, lambda each: each.move = own.move) AS noted
FROM stored.move_rows own;

CREATE MACRO stored.calls_in(moves) AS
    list_filter(stored.actions_of(moves, [0, 3]), lambda call: NOT stored.declines(call));

CREATE VIEW calls AS
SELECT board, table_no::INTEGER AS table_no, hand::INTEGER AS hand,
    len(stored.calls_in(made[:move]))::INTEGER AS call_no, stored.seat(place) AS seat,
    stored.by_seat(place, north, east, south, west) AS robot,
    stored.rival(place, north, east, south, west, own.robot, own.opponent) AS opponent,
    stored.action(event) AS "call", stored.calls_in(made[:move - 1]) AS earlier
FROM stored.move_rows own
WHERE stored.kind(event) IN (0, 3) AND NOT stored.declines(stored.action(event));

-- The last card of a trick names the trick's winner, and no other card names a seat.
CREATE MACRO stored.ends_trick(event) AS stored.kind(event) = 1 AND stored.goal(event) < 4;

CREATE VIEW cards AS
WITH plays AS (
    SELECT *, list_transform(
        list_filter(made[:move - 1], lambda each: stored.kind(each) = 1),
        lambda each: stored.ends_trick(each)
    ) AS ends
    FROM stored.move_rows WHERE stored.kind(event) = 1
)
SELECT board, table_no::INTEGER AS table_no, hand::INTEGER AS hand,
    (len(list_filter(ends, lambda is_end: is_end)) + 1)::INTEGER AS trick,
    coalesce(list_position(list_reverse(ends), true), len(ends) + 1)::INTEGER AS position,
    stored.seat(place) AS seat, stored.by_seat(place, north, east, south, west) AS robot,
    stored.rival(place, north, east, south, west, plays.robot, plays.opponent) AS opponent,
    stored.action(event) AS card,
    coalesce(
        stored.goal(list_filter(made[move:], lambda each: stored.ends_trick(each))[1]) = place, false
    ) AS won
FROM plays;

CREATE VIEW stored.compared AS
SELECT *, stored.first_difference(moves, others) AS move FROM (
    SELECT *, stored.moves(events) AS moves, stored.moves(mirror_events) AS others
    FROM stored.mirrored
);

CREATE VIEW stored.partings AS
SELECT board, robot, opponent, table_no, hand, move, 0 AS turn,
    stored.source(coalesce(moves[move], others[move])) AS place,
    stored.phase(coalesce(moves[move], others[move])) AS phase,
    stored.action(moves[move]) AS own_action, stored.action(others[move]) AS mirror_action
FROM stored.compared
WHERE move IS NOT NULL
QUALIFY hand = min(hand) OVER (PARTITION BY board, robot, opponent, table_no);
