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

-- `parts` has a `part` and its `margin` for each board. A board without the part counts as zero, so
-- that the means add up to the match's.
CREATE MACRO stored.totals_of(parts) AS TABLE
WITH sums AS (
    SELECT robot, opponent, part, count(*) AS boards, sum(margin * margin) AS squares,
        sum(greatest(margin, 0)) AS gained, sum(greatest(0 - margin, 0)) AS conceded,
        arg_min(board, (margin, board)) AS worst_board
    FROM query_table(parts)
    GROUP BY ALL
), spreads AS (
    SELECT sums.*, (gained - conceded) / whole.boards AS mean, whole.boards AS played
    FROM sums JOIN head_to_head whole USING (robot, opponent)
), reaches AS (
    SELECT *, stored.t95(played - 1)
        * sqrt(greatest(squares / played - mean * mean, 0) / (played - 1)) AS reach
    FROM spreads
)
SELECT robot, opponent, part, boards, gained, conceded, mean,
    mean - reach AS low, mean + reach AS high, worst_board
FROM reaches;

CREATE VIEW stored.cause_parts AS SELECT * RENAME (cause AS part) FROM main.causes;

CREATE VIEW cause_totals AS
SELECT * EXCLUDE (worst_board) RENAME (part AS cause) FROM stored.totals_of('stored.cause_parts');

CREATE VIEW stored.sound_directions AS
FROM stored.directions ANTI JOIN stored.faulted USING (board, robot, opponent)
WHERE margin IS NOT NULL;

-- In the game's own view, `owner` and `bolder` are 1 for the first robot, -1 for the second, or 0.
CREATE MACRO stored.directions_for(way) AS TABLE
SELECT board, if(way = 1, robot, opponent) AS robot, if(way = 1, opponent, robot) AS opponent,
    table_no::INTEGER AS table_no, hand::INTEGER AS hand, cause,
    ['opponent', 'both', 'own'][owner * way + 2] AS contract,
    ['more timid', 'alike', 'bolder'][bolder * way + 2] AS direction,
    0 + way * margin::DOUBLE AS margin
FROM stored.sound_directions;

-- Whose each contract of a cause was. A game whose causes do not compare two tables has its own.
CREATE VIEW IF NOT EXISTS stored.owners AS SELECT * EXCLUDE (bolder) FROM stored.directions;

CREATE VIEW stored.contract_owners AS
WITH sound AS NOT MATERIALIZED (
    FROM stored.owners ANTI JOIN stored.faulted USING (board, robot, opponent) WHERE margin IS NOT NULL
)
SELECT board, robot, opponent, table_no, hand, cause, owner, margin FROM sound
UNION ALL
SELECT board, opponent, robot, table_no, hand, cause, -owner, -margin FROM sound;

CREATE VIEW directions AS FROM stored.directions_for(1) UNION ALL FROM stored.directions_for(-1);

-- What each table and its mirror add to their board's margin. A forfeit is no table's doing.
CREATE VIEW stored.pair_margins AS FROM (
    SELECT board, robot, opponent, 1 AS table_no, margin FROM stored.margins WHERE stored.mirror() = 1
    UNION ALL
    SELECT board, robot, opponent, (table_no - 1) % stored.mirror() + 1,
        sum(stored.share(table_no, scores)) / stored.shares_in_one()
    FROM stored.rows WHERE stored.mirror() > 1 GROUP BY ALL
) ANTI JOIN stored.faulted USING (board, robot, opponent);

-- A join would do, but a query's filter would then not reach the margins' files.
CREATE VIEW stored.partings_with_margins AS
SELECT * REPLACE (max(margin) OVER (PARTITION BY board, robot, opponent, table_no) AS margin)
FROM (FROM stored.partings UNION ALL BY NAME FROM stored.pair_margins)
QUALIFY move IS NOT NULL;

-- A parting is the first move at which a table and its mirror table differ. moves.sql finds them.
CREATE MACRO stored.partings_for(side) AS TABLE
SELECT board, if(side = 0, robot, opponent) AS robot, if(side = 0, opponent, robot) AS opponent,
    hand::INTEGER AS hand, move::INTEGER AS move,
    ['N', 'E', 'S', 'W'][if(is_here, place, place + turn) % 4 + 1] AS seat, phase,
    if(is_here, own_action, mirror_action) AS robot_action,
    if(is_here, mirror_action, own_action) AS opponent_action,
    (table_no + if(is_here, 0, stored.mirror()))::INTEGER AS table_no,
    if(side = 0, margin, 0 - margin) AS margin
FROM (SELECT *, stored.side(table_no, place) = side AS is_here FROM stored.partings_with_margins);

CREATE VIEW partings AS FROM stored.partings_for(0) UNION ALL FROM stored.partings_for(1);

CREATE VIEW first_partings AS SELECT * EXCLUDE (margin) FROM partings
QUALIFY row_number() OVER (PARTITION BY board, robot, opponent ORDER BY hand, move, seat) = 1;
