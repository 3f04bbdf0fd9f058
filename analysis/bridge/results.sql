-- Trimming a list's own text takes a third of the time of array_to_string.
CREATE MACRO stored.pbn_suit(cards, suit) AS
    translate(list_filter(cards, lambda card: starts_with(card, suit))::VARCHAR, '[], ' || suit, '');

CREATE MACRO stored.pbn_hand(cards) AS
    stored.pbn_suit(cards, 'S') || '.' || stored.pbn_suit(cards, 'H') || '.' ||
    stored.pbn_suit(cards, 'D') || '.' || stored.pbn_suit(cards, 'C');

CREATE VIEW results AS
SELECT board, table_no, north, east, south, west, dealer, vulnerable,
    'N:' || stored.pbn_hand(hands[1]) || ' ' || stored.pbn_hand(hands[2]) || ' ' ||
        stored.pbn_hand(hands[3]) || ' ' || stored.pbn_hand(hands[4]) AS deal,
    contract, declarer, tricks::INTEGER AS tricks, scores[1] AS ns_score,
    hands, auction, play, scores, robot, opponent
FROM stored.decoded;

-- Figures that a match reports beside its margin. Bridge has none.
CREATE TABLE stored.match_details (robot VARCHAR, opponent VARCHAR, figure VARCHAR, value DOUBLE);
