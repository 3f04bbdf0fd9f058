CREATE MACRO stored.pbn_hand(cards) AS
    array_to_string(
        list_transform(['S', 'H', 'D', 'C'], lambda suit: coalesce(array_to_string(
            list_transform(list_filter(cards, lambda card: card[1] = suit), lambda card: card[2]), ''
        ), '')),
        '.'
    );

CREATE VIEW results AS
SELECT board, table_no, north, east, south, west, dealer, vulnerable,
    'N:' || array_to_string(list_transform(hands, lambda cards: stored.pbn_hand(cards)), ' ') AS deal,
    contract, declarer, tricks::INTEGER AS tricks, scores[1] AS ns_score,
    hands, auction, play, scores, robot, opponent
FROM stored.decoded;

-- Figures that a match reports beside its margin. Bridge has none.
CREATE TABLE stored.match_details (robot VARCHAR, opponent VARCHAR, figure VARCHAR, value DOUBLE);
