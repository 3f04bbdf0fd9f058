CREATE VIEW results AS
SELECT board, table_no, north, east, south, west, dealer, contract, declarer, partner,
    declarer_points::INTEGER AS declarer_points, hands, auction, play, scores, robot, opponent
FROM stored.decoded;

-- Tables 1 to 4 have the first robot alone in each seat, and tables 5 to 8 the second.
CREATE VIEW stored.match_details AS
SELECT if(table_no <= 4, robot, opponent) AS robot, if(table_no <= 4, opponent, robot) AS opponent,
    'mean_payout_alone' AS figure, avg(scores[(table_no - 1) % 4 + 1]) AS value
FROM stored.rows
GROUP BY 1, 2;
