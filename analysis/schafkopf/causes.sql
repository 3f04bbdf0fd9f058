-- Each seat's two tables give an eighth of their difference. If the contracts differ, it counts
-- towards the bidding of the higher.
CREATE MACRO stored.game_of(contract) AS
    split_part(contract, ' ', 1) || if(contract LIKE '%Tout', ' Tout', '');

CREATE VIEW stored.compared AS
SELECT table_no, declarer, mirror_declarer, list_max(auction) > list_max(mirror_auction) AS is_higher,
    board, robot, opponent, (scores[table_no] - mirror_scores[table_no]) / 8 AS margin,
    stored.game_of(if(is_higher, contract, mirror_contract))
    || if(
        (contract, declarer) IS NOT DISTINCT FROM (mirror_contract, mirror_declarer),
        ' play', ' bidding'
    ) AS cause
FROM stored.mirrored;

CREATE VIEW stored.causes AS SELECT board, robot, opponent, margin, cause FROM stored.compared;
