-- The compiled games' rows, with their cards and calls spelled out.

-- Who holds the cards after some actions. A game in which cards change hands replaces this.
CREATE MACRO stored.holders_after(holders, actions) AS holders;

CREATE MACRO stored.holder(holders, card) AS
    ((holders[1] >> card::UBIGINT & 1) + 2 * (holders[2] >> card::UBIGINT & 1))::INTEGER;

CREATE VIEW stored.decoded AS
SELECT
    * REPLACE (
        table_no::INTEGER AS table_no,
        hand::INTEGER AS hand,
        list_filter(
            list_transform(auction, lambda code: stored.call(code)), lambda call: call IS NOT NULL
        ) AS auction,
        list_transform(
            list_filter(play::UTINYINT[], lambda code: code < 64), lambda code: stored.card(code)
        ) AS play,
        scores::INTEGER[] AS scores
    ),
    auction AS opening,
    stored_hands(holders[1], holders[2]) AS hands
FROM stored.rows;
