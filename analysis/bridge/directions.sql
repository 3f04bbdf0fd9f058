CREATE MACRO stored.height(bid) AS
    coalesce(5 * try_cast(bid[1] AS INTEGER) + instr('CDHSN', bid[2]), 0);

-- The contract in question is the doubled one if only one is, and else the higher. The first robot is
-- North-South at table `a`.
CREATE VIEW stored.directions AS
WITH owners AS (
    -- An imported second table may be turned by a seat, so sides are told from the dealer.
    SELECT *, if(a.by_ns, 1, -1) AS a_owner,
        if(a.by_ns = (a.declarer % 2 = b.declarer % 2), -1, 1) AS mirrored_owner
    FROM stored.compared
), both_owners AS (
    SELECT *, if(a.contract = 'Pass', if(b.by_ns, -1, 1), mirrored_owner) AS b_owner FROM owners
), chosen AS (
    SELECT *, CASE
        WHEN a.contract = b.contract AND a.declarer = b.declarer OR cause = 'unknown' THEN 0
        WHEN cause = 'doubles' AND (a.doubled <> b.doubled OR a_owner <> b_owner) THEN
            if(len(a.contract) - len(a.bid) > len(b.contract) - len(b.bid), a_owner, b_owner)
        WHEN coalesce(a.zone, 0) <> coalesce(b.zone, 0) THEN
            if(coalesce(a.zone, 0) > coalesce(b.zone, 0), a_owner, b_owner)
        WHEN a_owner = b_owner THEN a_owner
        WHEN cause = 'choice of contract' OR a.bid = b.bid THEN 0
        ELSE if(stored.height(a.bid) > stored.height(b.bid), a_owner, b_owner) END AS owner
    FROM both_owners
)
SELECT board, robot, opponent, 1 AS table_no, 1 AS hand, cause, margin, owner, CASE
    WHEN cause <> 'doubles' THEN owner
    WHEN a.bid = b.bid THEN 0 - owner  -- It was the doubler that did more.
    WHEN a_owner = b_owner THEN owner  -- It competed with cards on which the other robot defended.
    WHEN if(owner = a_owner, 1, -1) * (stored.height(a.bid) - stored.height(b.bid)) > 0 THEN owner
    ELSE 0 END AS bolder
FROM chosen;
