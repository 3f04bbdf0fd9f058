-- A side's two bids, from the codes of a hand's calls.
CREATE MACRO stored.side_bids(codes, dealer, side) AS list_filter(
    list_filter(list_transform(codes, lambda code: stored.call(code)), lambda call: call <> 'Look'),
    lambda call, turn: (instr('NESW', dealer) - 1 + turn) % 2 = side
);

-- A number that rises with a side's bids: its tricks, with 100 for a nil and 1,000 for a blind one.
CREATE MACRO stored.height(bids) AS list_sum(list_transform(bids, lambda bid:
    CASE bid WHEN 'Blind Nil' THEN 1000 WHEN 'Nil' THEN 100 ELSE try_cast(bid AS INTEGER) END
));

CREATE MACRO stored.kind_of_bid(height) AS CASE
    WHEN height >= 1000 THEN 'blind nil'
    WHEN height >= 100 THEN 'nil'
    WHEN height <= 4 THEN 'bid 2 to 4'
    WHEN height <= 7 THEN 'bid 5 to 7'
    ELSE 'bid 8 or more' END;

-- Each side's score in each hand counts towards what that side bid.
CREATE VIEW stored.owners AS
SELECT board, robot, opponent, 1 AS table_no, hand, owner, owner * scores[side + 1] AS margin,
    stored.kind_of_bid(height) AS cause
FROM (
    SELECT *, 1 - 2 * stored.side(table_no, side) AS owner,
        stored.height(stored.side_bids(auction, dealer, side)) AS height
    FROM stored.rows, (VALUES (0), (1)) sides(side)
);

CREATE VIEW stored.causes AS SELECT board, robot, opponent, margin, cause FROM stored.owners;
