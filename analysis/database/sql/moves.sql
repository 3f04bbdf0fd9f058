-- Each call and each card as a row. `stored.played` is the game's own: `stored.rows` with a
-- `contract` and the cards' `costs`, which may be NULL.

CREATE VIEW calls AS
WITH auctions AS (
    SELECT *, list_filter(auction, lambda code: code < 64 AND NOT stored.keeps_turn(code)) AS codes
    FROM stored.rows WHERE NOT stored.has_assigner()  -- Nobody bid an assigned contract.
), turns AS (
    SELECT *, unnest(codes) AS code, unnest(range(len(codes))) AS turn,
        stored.seat_no(dealer) + stored.opener() AS opener
    FROM auctions
)
SELECT board, table_no::INTEGER AS table_no, hand::INTEGER AS hand, (turn + 1)::INTEGER AS call_no,
    stored.seat(opener + turn) AS seat,
    stored.by_seat(opener + turn, north, east, south, west) AS robot,
    stored.rival(opener + turn, north, east, south, west, turns.robot, turns.opponent) AS opponent,
    stored.call(code) AS "call",
    list_transform(codes[:turn], lambda code: stored.call(code)) AS earlier,
    stored_hands(holders[1], holders[2])[(opener + turn) % 4 + 1] AS held
FROM turns;

CREATE VIEW cards AS
WITH hands AS (
    SELECT *, stored.holders_after(holders, auction) AS held,
        stored.winners(play, contract) AS winners
    FROM stored.played
), turns AS (
    SELECT *, unnest(play) AS code, unnest(range(len(play))) AS turn, unnest(costs) AS cost FROM hands
), seated AS (
    SELECT *, stored.holder(held, code) AS place
    FROM turns WHERE code < 64
)
SELECT board, table_no::INTEGER AS table_no, hand::INTEGER AS hand,
    (turn // 4 + 1)::INTEGER AS trick, (turn % 4 + 1)::INTEGER AS position,
    stored.seat(place) AS seat, stored.by_seat(place, north, east, south, west) AS robot,
    stored.rival(place, north, east, south, west, seated.robot, seated.opponent) AS opponent,
    stored.card(code) AS card, winners >> code & 1 = 1 AS won,
    stored.cost(cost) AS cost
FROM seated;

-- Calls are below 64, cards passed from 64 and cards played from 128.
CREATE MACRO stored.moves(auction, play) AS auction || list_transform(
    list_filter(play::UTINYINT[], lambda code: code < 64), lambda code: code | 128::UTINYINT
);

CREATE MACRO stored.action(code) AS if(code < 64, stored.call(code), stored.card(code % 64));

-- The seat that made a move, given its code and the moves before it.
CREATE MACRO stored.mover(code, earlier, dealer, holders) AS (if(
    code < 64,
    instr('NESW', dealer) - 1 + stored.opener()
        + len(list_filter(earlier, lambda call: NOT stored.keeps_turn(call))),
    stored.holder(stored.holders_after(holders, earlier), code % 64)
) % 4)::INTEGER;

CREATE MACRO stored.phase(code) AS ['call', 'pass', 'play'][code // 64 + 1];

CREATE VIEW stored.moves AS
WITH turns AS (
    SELECT *, unnest(made)::INTEGER AS code, unnest(range(1, len(made) + 1))::INTEGER AS move
    FROM (SELECT *, stored.moves(auction, play) AS made FROM stored.rows)
), seated AS (
    SELECT *, stored.mover(code, auction[:move - 1], dealer, holders) AS place FROM turns
    WHERE code >= 64 OR NOT stored.has_assigner()
)
SELECT board, table_no::INTEGER AS table_no, hand::INTEGER AS hand, move, stored.seat(place) AS seat,
    stored.by_seat(place, north, east, south, west) AS robot,
    stored.rival(place, north, east, south, west, seated.robot, seated.opponent) AS opponent,
    stored.phase(code) AS phase, stored.action(code) AS action,
    list_filter(move_notes, lambda each: each.move = seated.move) AS noted
FROM seated;

CREATE VIEW stored.partings AS
WITH mirrored AS (
    SELECT board, robot, opponent, table_no, hand, dealer, holders,
        stored.moves(auction, play) AS moves, stored.moves(mirror_auction, mirror_play) AS others,
        -- An imported mirror may be turned by a seat.
        instr('NESW', mirror_dealer) - instr('NESW', dealer) + 4 AS turn
    FROM stored.mirrored
), compared AS (
    SELECT *, stored.first_difference(moves, others) AS move FROM mirrored
), firsts AS (
    SELECT *, coalesce(moves[move], others[move])::INTEGER AS code, moves[:move - 1] AS earlier
    FROM compared
    WHERE move IS NOT NULL
    QUALIFY stored.has_one_hand()
        OR hand = min(hand) OVER (PARTITION BY board, robot, opponent, table_no)
)
SELECT board, robot, opponent, table_no, hand, move, turn,
    stored.mover(code, earlier, dealer, holders) AS place, stored.phase(code) AS phase,
    stored.action(moves[move]) AS own_action, stored.action(others[move]) AS mirror_action
FROM firsts
-- A call meets a card only where an imported auction is missing.
WHERE code // 64 = coalesce(others[move], code) // 64;
