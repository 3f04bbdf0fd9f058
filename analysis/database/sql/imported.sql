-- What the files said besides the columns of `results`.
CREATE VIEW records AS
SELECT board, table_no::INTEGER AS table_no, robot, opponent,
    file, line, tags, notes, comments
FROM stored.rows;

-- The equivalent of `MirroredRows` in scanning.py. An imported board may span files, so it joins.
CREATE VIEW stored.mirrored AS
SELECT own.*, COLUMNS(other.*) AS 'mirror_\0',
    own.margin <> 0 OR own.auction <> other.auction OR own.play <> other.play AS differs
FROM stored.rows own JOIN stored.rows other
    ON own.board = other.board AND own.robot = other.robot AND own.opponent = other.opponent
    AND other.table_no = own.table_no + 1;
