-- Each call and each card as a row. `stored.played` is the game's own: `stored.rows` with a
-- `contract` and the cards' `costs`, which may be NULL.

CREATE MACRO stored.seat_no(seat) AS instr('NESW', seat) - 1;
CREATE MACRO stored.seat(number) AS 'NESW'[number % 4 + 1];
CREATE MACRO stored.by_seat(number, north, east, south, west) AS
    CASE number % 4 WHEN 0 THEN north WHEN 1 THEN east WHEN 2 THEN south ELSE west END;

-- An imported table names people, so there the opponent is the player on the left.
CREATE MACRO stored.rival(number, north, east, south, west, robot, opponent) AS CASE
    WHEN stored.is_imported() THEN stored.by_seat(number + 1, north, east, south, west)
    WHEN stored.by_seat(number, north, east, south, west) = robot THEN opponent
    ELSE robot END;

CREATE MACRO stored.times(text, letter) AS strlen(text) - strlen(replace(text, letter, ''));

-- Cards are a list, or text such as 'AKQ32.K4.J98.762'. No suit's letter is an honour's.
CREATE MACRO hcp(cards) AS (
    4 * stored.times(upper(cards::VARCHAR), 'A') + 3 * stored.times(upper(cards::VARCHAR), 'K')
    + 2 * stored.times(upper(cards::VARCHAR), 'Q') + stored.times(upper(cards::VARCHAR), 'J')
)::INTEGER;

CREATE MACRO suit_length(cards, suit) AS CASE WHEN cards::VARCHAR LIKE '[%'
    THEN len(regexp_extract_all(upper(cards::VARCHAR), '\b' || upper(suit[1])))
    ELSE strlen(replace(replace(
        string_split(cards::VARCHAR, '.')[instr('SHDC', upper(suit[1]))], '10', 'T'
    ), '-', ''))
END::INTEGER;

CREATE MACRO shape(cards) AS list_reverse_sort([
    suit_length(cards, 'S'), suit_length(cards, 'H'), suit_length(cards, 'D'),
    suit_length(cards, 'C')
]);

CREATE VIEW calls AS
WITH auctions AS (
    SELECT *, list_filter(auction, lambda code: code < 64 AND NOT stored.keeps_turn(code)) AS codes
    FROM stored.rows WHERE NOT stored.has_assigner()  -- Nobody bid an assigned contract.
), turns AS (
    SELECT *, unnest(codes) AS code, unnest(range(len(codes))) AS turn,
        stored.seat_no(dealer) + stored.opener() AS opener
    FROM auctions
)
SELECT board, table_no::INTEGER AS table_no, hand::INTEGER AS hand, (turn + 1)::INTEGER AS call_no,
    stored.seat(opener + turn) AS seat,
    stored.by_seat(opener + turn, north, east, south, west) AS robot,
    stored.rival(opener + turn, north, east, south, west, turns.robot, turns.opponent) AS opponent,
    stored.call(code) AS "call",
    list_transform(codes[:turn], lambda code: stored.call(code)) AS earlier,
    stored_hands(holders[1], holders[2])[(opener + turn) % 4 + 1] AS held
FROM turns;

CREATE VIEW cards AS
WITH hands AS (
    SELECT *, stored.holders_after(holders, auction) AS held,
        stored.winners(play, contract) AS winners
    FROM stored.played
), turns AS (
    SELECT *, unnest(play) AS code, unnest(range(len(play))) AS turn, unnest(costs) AS cost FROM hands
), seated AS (
    SELECT *, stored.holder(held, code) AS place
    FROM turns WHERE code < 64
)
SELECT board, table_no::INTEGER AS table_no, hand::INTEGER AS hand,
    (turn // 4 + 1)::INTEGER AS trick, (turn % 4 + 1)::INTEGER AS position,
    stored.seat(place) AS seat, stored.by_seat(place, north, east, south, west) AS robot,
    stored.rival(place, north, east, south, west, seated.robot, seated.opponent) AS opponent,
    stored.card(code) AS card, winners >> code & 1 = 1 AS won,
    stored.cost(cost) AS cost
FROM seated;
