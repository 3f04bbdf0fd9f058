CREATE VIEW results AS
SELECT board, table_no, north, east, south, west, dealer, vulnerable,
    'N:' || stored_pbn(holders[1], holders[2]) AS deal,
    contract, declarer, tricks::INTEGER AS tricks, scores[1] AS ns_score,
    hands, auction, play, scores, robot, opponent
FROM stored.decoded;

-- Figures that a match reports beside its margin. Bridge has none.
CREATE TABLE stored.match_details (robot VARCHAR, opponent VARCHAR, figure VARCHAR, value DOUBLE);

-- Equal for tables that had the same cards, trumps and play.
CREATE MACRO stored.play_key(holders, contract, play) AS
    md5(concat(holders::VARCHAR, rtrim(contract[2:], 'X'), play::VARCHAR));
