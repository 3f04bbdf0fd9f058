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

CREATE VIEW causes AS
WITH shares AS (
    SELECT board, robot, opponent, cause, sum(margin) AS margin FROM (
        FROM stored.causes c
        ANTI JOIN stored.faulted f USING (board, robot, opponent)
        UNION ALL BY NAME
        SELECT *, 'fault' AS cause
        FROM stored.margins SEMI JOIN stored.faulted USING (board, robot, opponent)
    )
    GROUP BY ALL
)
SELECT board, if(way = 1, robot, opponent) AS robot,
    if(way = 1, opponent, robot) AS opponent, cause, way * margin::DOUBLE AS margin
FROM shares, (VALUES (1), (-1)) ways(way)
WHERE margin <> 0;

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
CREATE VIEW stored.moves AS
SELECT board, robot, opponent, table_no, hand, dealer, holders,
    auction::INTEGER[] || list_transform(
        list_filter(play::INTEGER[], lambda code: code < 64), lambda code: code + 128
    ) AS moves
FROM stored.rows;

CREATE MACRO stored.action(code) AS if(code < 64, stored.call(code), stored.card(code % 64));

-- A table's mirror is the one at which every seat has the other robot.
CREATE VIEW partings AS
WITH mirrored AS (
    SELECT one.*, other.moves AS others,
        -- An imported mirror may be turned by a seat.
        instr('NESW', other.dealer) - instr('NESW', one.dealer) + 4 AS turn,
        list_position(list_transform(
            list_zip(one.moves, other.moves), lambda pair: pair[1] IS DISTINCT FROM pair[2]
        ), true) AS move
    FROM stored.moves one JOIN stored.moves other USING (board, robot, opponent, hand)
    WHERE other.table_no = one.table_no + stored.mirror()
), firsts AS (
    SELECT *, coalesce(moves[move], others[move]) AS code, moves[:move - 1] AS earlier
    FROM mirrored
    WHERE move IS NOT NULL
    QUALIFY hand = min(hand) OVER (PARTITION BY board, robot, opponent, table_no)
), seated AS (
    SELECT *, (if(
        code < 64,
        instr('NESW', dealer) - 1 + stored.opener()
            + len(list_filter(earlier, lambda call: stored.call(call) <> 'Look')),
        (holders[1] >> (code % 64)::UBIGINT & 1) + 2 * (holders[2] >> (code % 64)::UBIGINT & 1)
            + 2 * len(list_filter(earlier, lambda card: card = code % 64 + 64))
    ) % 4)::INTEGER AS place
    FROM firsts
    -- A call meets a card only where an imported auction is missing.
    WHERE code // 64 = coalesce(others[move], code) // 64
), sided AS (
    SELECT *, stored.side(table_no, place) = side AS is_here
    FROM seated, (VALUES (0), (1)) sides(side)
)
SELECT board, if(side = 0, robot, opponent) AS robot, if(side = 0, opponent, robot) AS opponent,
    hand::INTEGER AS hand, move::INTEGER AS move,
    ['N', 'E', 'S', 'W'][if(is_here, place, place + turn) % 4 + 1] AS seat,
    ['call', 'pass', 'play'][code // 64 + 1] AS phase,
    stored.action(if(is_here, moves[move], others[move])) AS robot_action,
    stored.action(if(is_here, others[move], moves[move])) AS opponent_action,
    (table_no + if(is_here, 0, stored.mirror()))::INTEGER AS table_no
FROM sided;
