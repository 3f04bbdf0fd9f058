-- Why a match came out as it did. `stored.causes` is each game's own, from the first robot's side.
-- `board` is cast where it is read: a later cast would keep a filter on it from passing the joins.

CREATE VIEW folders AS FROM stored.folders;

CREATE VIEW matches AS
SELECT stage, robot, opponent, count(*) AS boards, sum(margin) AS total,
    stored_points(sum(margin), count(*)) AS points
FROM swings LEFT JOIN stored.stages ON board BETWEEN low AND high
GROUP BY stage, robot, opponent;

CREATE VIEW biggest_swings AS
SELECT robot, opponent,
    row_number() OVER (PARTITION BY robot, opponent ORDER BY abs(margin) DESC, board) AS swing_no,
    board, margin
FROM swings
WHERE margin <> 0
QUALIFY swing_no <= 100;

CREATE VIEW stored.shares AS
SELECT board, robot, opponent, cause, sum(margin)::DOUBLE AS margin FROM (
    FROM stored.causes c
    ANTI JOIN stored.faulted f USING (board, robot, opponent)
    UNION ALL BY NAME
    SELECT *, 'fault' AS cause
    FROM stored.margins SEMI JOIN stored.faulted USING (board, robot, opponent)
)
GROUP BY ALL;

-- One branch for each side, so that a filter on a robot can be pushed down to the file scan.
CREATE VIEW causes AS
FROM stored.shares WHERE margin <> 0
UNION ALL
SELECT board, opponent, robot, cause, -margin FROM stored.shares WHERE margin <> 0;

-- A board without the cause counts as zero, so that the means add up to the match's.
CREATE VIEW cause_totals AS
WITH sums AS (
    SELECT robot, opponent, cause, count(*) AS boards, sum(margin * margin) AS squares,
        sum(greatest(margin, 0)) AS gained, sum(greatest(0 - margin, 0)) AS conceded
    FROM causes
    GROUP BY ALL
), spreads AS (
    SELECT sums.*, (gained - conceded) / whole.boards AS mean, whole.boards AS played
    FROM sums JOIN head_to_head whole USING (robot, opponent)
), reaches AS (
    SELECT *, stored.t95(played - 1)
        * sqrt(greatest(squares / played - mean * mean, 0) / (played - 1)) AS reach
    FROM spreads
)
SELECT robot, opponent, cause, boards, gained, conceded, mean,
    mean - reach AS low, mean + reach AS high
FROM reaches;

-- Calls are below 64, cards passed from 64 and cards played from 128.
CREATE MACRO stored.moves(auction, play) AS auction || list_transform(
    list_filter(play::UTINYINT[], lambda code: code < 64), lambda code: code | 128::UTINYINT
);

CREATE MACRO stored.action(code) AS if(code < 64, stored.call(code), stored.card(code % 64));

-- A parting is the first move at which a table and its mirror table differ.
CREATE MACRO stored.partings_for(side) AS TABLE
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
), seated AS (
    SELECT *, (if(
        code < 64,
        instr('NESW', dealer) - 1 + stored.opener()
            + len(list_filter(earlier, lambda call: NOT stored.keeps_turn(call))),
        stored.holder(stored.holders_after(holders, earlier), code % 64)
    ) % 4)::INTEGER AS place
    FROM firsts
    -- A call meets a card only where an imported auction is missing.
    WHERE code // 64 = coalesce(others[move], code) // 64
), sided AS (
    SELECT *, stored.side(table_no, place) = side AS is_here FROM seated
)
SELECT board, if(side = 0, robot, opponent) AS robot, if(side = 0, opponent, robot) AS opponent,
    hand::INTEGER AS hand, move::INTEGER AS move,
    ['N', 'E', 'S', 'W'][if(is_here, place, place + turn) % 4 + 1] AS seat,
    ['call', 'pass', 'play'][code // 64 + 1] AS phase,
    stored.action(if(is_here, moves[move], others[move])) AS robot_action,
    stored.action(if(is_here, others[move], moves[move])) AS opponent_action,
    (table_no + if(is_here, 0, stored.mirror()))::INTEGER AS table_no
FROM sided;

CREATE VIEW partings AS FROM stored.partings_for(0) UNION ALL FROM stored.partings_for(1);

CREATE VIEW first_partings AS FROM partings
QUALIFY row_number() OVER (PARTITION BY board, robot, opponent ORDER BY hand, move, seat) = 1;
