-- Seats, and users' functions of cards.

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
