-- connection.py defines `stored.rows`, which is the Arrow files, and the core's macros.

CREATE MACRO stored.first_difference(one, other) AS list_position(
    list_transform(list_zip(one, other), lambda pair: pair[1] IS DISTINCT FROM pair[2]), true
);

-- Subtracting from zero, unlike negating, never gives -0.
CREATE VIEW swings AS
SELECT board, robot, opponent, margin FROM stored.margins
UNION ALL
SELECT board, opponent, robot, 0 - margin FROM stored.margins;

-- Folders may have a pair either way round. Flipping the sums is cheaper than flipping each row.
CREATE MACRO stored.pairs_in(margins) AS TABLE
SELECT least(robot, opponent) AS robot, greatest(robot, opponent) AS opponent,
    sum(boards)::BIGINT AS boards, sum(if(robot < opponent, total, 0 - total)) AS total,
    sum(squares) AS squares,
    sum(if(robot < opponent, won, lost))::BIGINT AS won,
    sum(if(robot < opponent, lost, won))::BIGINT AS lost,
    max(last_board) AS last_board
FROM (
    SELECT robot, opponent, count(*) AS boards, sum(margin) AS total,
        sum(margin * margin) AS squares, count_if(margin > 0) AS won, count_if(margin < 0) AS lost,
        max(board) AS last_board
    FROM query_table(margins)
    GROUP BY robot, opponent
)
GROUP BY 1, 2;

CREATE VIEW stored.pairs AS FROM stored.pairs_in('stored.margins');

CREATE MACRO stored.matches_in(margins) AS TABLE
WITH pairs AS (
    SELECT robot, opponent, boards, total / boards AS mean,
        sqrt(greatest(squares - total * total / boards, 0) / nullif(boards - 1, 0)) AS sd, won, lost
    FROM stored.pairs_in(margins)
), both_ways AS (
    SELECT *, stored.t95(boards - 1) * sd / sqrt(boards) AS reach FROM (
        SELECT * FROM pairs
        UNION ALL
        SELECT opponent, robot, boards, 0 - mean, sd, lost, won FROM pairs
    )
)
SELECT robot, opponent, boards, mean, mean - reach AS low, mean + reach AS high, sd,
    won, boards - won - lost AS tied, lost
FROM both_ways;

CREATE VIEW head_to_head AS FROM stored.matches_in('stored.margins');

CREATE VIEW stored.faulted AS
SELECT board, robot, opponent FROM stored.rows WHERE stored.any_faults() AND fault_kind IS NOT NULL;

CREATE VIEW stored.clean_margins AS
FROM stored.margins ANTI JOIN stored.faulted USING (board, robot, opponent);

CREATE VIEW stored.clean_matches AS FROM stored.matches_in('stored.clean_margins');

CREATE VIEW stored.differences AS
SELECT least(robot, opponent) AS robot, greatest(robot, opponent) AS opponent, sum(boards) AS differed
FROM (
    SELECT robot, opponent, count_if(differs) AS boards FROM stored.mirrored
    WHERE margin IS NOT NULL GROUP BY ALL
)
GROUP BY 1, 2;

CREATE VIEW faults AS
SELECT board, culprit AS robot, fault_seat AS seat, fault_kind AS kind, fault_detail AS detail,
    if(culprit = first_robot, opponent, first_robot) AS opponent, table_no, hand::INTEGER AS hand
FROM (
    SELECT board, table_no::INTEGER AS table_no, robot AS first_robot, opponent,
        hand, fault_seat, fault_kind, fault_detail,
        [north, east, south, west][instr('NESW', fault_seat)] AS culprit
    FROM stored.rows
    WHERE stored.any_faults() AND fault_kind IS NOT NULL
);

CREATE VIEW thinking AS
SELECT robot, sum(moves)::BIGINT AS moves, sum(seconds) AS seconds,
    sum(seconds) / nullif(sum(moves), 0) AS seconds_per_move
FROM stored.thinking
GROUP BY robot;
