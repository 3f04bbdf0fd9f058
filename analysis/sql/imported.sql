-- What the files said besides the columns of `results`.
CREATE VIEW records AS
SELECT board, table_no::INTEGER AS table_no, robot, opponent,
    file, line, tags, notes, comments
FROM stored.rows;
