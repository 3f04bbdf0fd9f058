"""The vector environment, against tournaments, batch robots and the library table."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import trickwise
from support.outside import shared_file
from trickwise import VectorEnv, encode
from trickwise.core.bridge.files.deals import deals_in
from trickwise.results import dataset_of
from trickwise.robots import BridgeRobot, SchafkopfRobot, SpadesRobot, sample_worlds

CASES = [
    ("bridge", "sayc+heuristic", {}),
    ("bridge", "sayc", {"play": "estimated"}),
    ("spades", "random", {"hand_limit": 4, "jokers": True, "pass_after_nil": True}),
    ("schafkopf", "heuristic", {"all_pass": "ramsch"}),
]
each_game = pytest.mark.parametrize(("game", "robot", "rules"), CASES)


def at_random(step, rng):
    return (step.legal * (rng.random(step.legal.shape) + 1)).argmax(axis=1)


def column_of(env, action):
    return next(at for at, each in enumerate(env.actions) if each is action)


def earned(env, choose, boards):
    """Each of the first boards' rewards by seat, with `choose(row, board)` deciding."""
    step, totals, finished = env.reset(), {}, set()
    while not finished >= set(range(1, boards + 1)):
        playing = step.board.tolist()
        step = env.step([choose(row, board) for row, board in enumerate(playing)])
        for board, rewards, done in zip(playing, step.rewards, step.done, strict=True):
            totals[board] = totals.get(board, 0) + rewards
            finished |= {board} if done else set()
    return [totals[board].tolist() for board in range(1, boards + 1)]


@each_game
def test_replaying_a_tournament_gives_its_scores(game, robot, rules):
    options = {"game": game, "rules": rules, "seed": "replay", "workers": 0}
    results = trickwise.run([robot, f"other={robot}"], boards=40, **options)
    scripts, scores = {}, {}
    for board in range(1, 41):
        hands = dataset_of(results).tables(board)[0].hands
        scripts[board] = iter([action for hand in hands for action in hand.actions])
        scores[board] = np.sum([hand.scores for hand in hands], axis=0).tolist()
    env = VectorEnv(game, 7, "replay", rules)

    def choose(row, board):
        return column_of(env, next(scripts[board]) if board <= 40 else env.view(row).legal[0])

    assert earned(env, choose, 40) == list(scores.values())


@pytest.mark.parametrize("rules", [{}, {"play": "estimated"}, {"scoring": "board_a_match"}])
def test_duplicate_rewards_are_a_tournaments_margins(rules):
    ours, theirs = "sayc+heuristic", "bbs+basic"
    with trickwise.run([ours, theirs], rules=rules, boards=30, seed="m", workers=0) as results:
        swings = results.sql("FROM swings WHERE robot = ? ORDER BY board", [ours])
    seats = {"robots": {"EW": theirs}, "duplicate": {"NS": theirs, "EW": ours}}
    env = VectorEnv("bridge", 4, "m", rules, player="heuristic", **seats)
    found = earned(env, lambda row, _: column_of(env, trickwise.ask("sayc", env.view(row))), 30)
    assert found == [[row["margin"], -row["margin"]] * 2 for row in swings]


@pytest.mark.parametrize("game", ["spades", "schafkopf"])
def test_a_copy_of_the_other_tables_robot_earns_nothing(game):
    env = VectorEnv(game, 3, "m", robots={"ESW": "heuristic"}, duplicate="heuristic")
    copied = earned(
        env, lambda row, _: column_of(env, trickwise.ask("heuristic", env.view(row))), 6
    )
    assert not np.any(copied)
    found = np.array(earned(env, lambda row, _: column_of(env, env.view(row).legal[-1]), 30))
    assert found[:, 0].mean() < 0 == found.sum()


@each_game
def test_observations_are_the_batch_robots(game, robot, rules):
    env, rng, batches = VectorEnv(game, 5, "same", rules), np.random.default_rng(0), []

    def note(self, batch):
        batches.append(batch)
        return batch.legal.argmax(axis=1)

    base = {"bridge": BridgeRobot, "spades": SpadesRobot, "schafkopf": SchafkopfRobot}[game]
    methods = [f"{name}_batch" for name in ("bid", "play", "blind_nil", "pass_card")]
    watcher = type("Watcher", (base,), dict.fromkeys(methods, note))()
    step = env.reset()
    for _ in range(200):
        for row in range(5):
            view = env.view(row)
            name = {"SpadesPassView": "pass_card"}.get(type(view).__name__, "bid")
            getattr(watcher, "play" if step.is_playing[row] else name)(view)
            batch = batches.pop()
            assert (batch.observations[0] == step.observations[row]).all()
            assert (batch.legal[0] == step.legal[row, batch.columns]).all()
            assert batch.actions == env.actions[batch.columns]
            assert [env.actions[at] for at in np.flatnonzero(step.legal[row])] == list(view.legal)
        step = env.step(at_random(step, rng))


@each_game
def test_redealing_hidden_cards_changes_no_observation(game, robot, rules):
    env, rng = VectorEnv(game, 8, "hidden", rules), np.random.default_rng(0)
    step = env.reset()
    for _ in range(150):
        for row in range(8):
            [world] = sample_worlds(env.view(row), 1, weighted=False)
            observation, legal = encode(world.view())
            assert (observation == step.observations[row]).all()
            assert (legal == step.legal[row]).all()
        step = env.step(at_random(step, rng))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda actions: [0, 0, 1, 0], "row 2: 1 is X; legal: Pass, 1C"),
        (lambda actions: [0, 50, 0, 0], "row 1: 50 is CA"),
        (lambda actions: [0, 0, 0, -1], "row 3: -1 is not from 0 to 89"),
        (lambda actions: np.uint64([2**63, 0, 0, 0]), "row 0: .* is not from 0"),
        (lambda actions: [0, 0.5, 0, 0], "row 1: 0.5 is not a column"),
        (lambda actions: [0, 0, [0], 0], r"row 2: \[0\] is not a column"),
        (lambda actions: [0, 0, 0, "Pass"], "row 3: 'Pass' is not a column"),
        (lambda actions: actions > 0, "row 0: .* is not a column"),
        (lambda actions: actions[:3], r"each of the 4 rows.*shape \(3,\)"),
        (lambda actions: actions[:, None], r"shape \(4, 1\)"),
        (lambda actions: None, "each of the 4 rows"),
    ],
)
def test_a_wrong_action_names_its_row_and_changes_nothing(change, message):
    env, twin, actions = VectorEnv(tables=4, seed=1), VectorEnv(tables=4, seed=1), np.arange(3, 7)
    env.reset()
    twin.reset()
    with pytest.raises(trickwise.TrickwiseError, match=message):
        env.step(change(actions))
    assert (env.step(actions[::-1]).observations == twin.step(actions[::-1]).observations).all()


def test_the_arrays_stay_the_callers():
    env, rng = VectorEnv(tables=16, seed="own"), np.random.default_rng(0)
    step, kept = env.reset(), []
    for turn in range(40):
        if turn % 3 == 0:
            kept.append((step.observations[3, 10:], step.observations[3, 10:].copy()))
        step = env.step(at_random(step, rng))
    assert all((part == copy).all() for part, copy in kept)


def test_given_tables_score_the_bidding_and_the_deals_come_round():
    given = list(deals_in(path := shared_file("bridge/dds_list100.txt")))
    tricks = np.array([list(each.solved) for each in given]).reshape(-1, 5, 4)
    rules = {"play": "double_dummy"}
    from_lists = {"deals": [each.deal for each in given], "tricks": tricks}
    for deals in ({"deals": path}, from_lists):
        env = VectorEnv("bridge", 60, "given", rules, **deals)
        step = env.reset()
        for _ in range(2):
            views, boards = [env.view(row) for row in range(60)], step.board
            for call in (17, 0, 0, 0):
                step = env.step([call] * 60)
            for view, board, rewards in zip(views, boards, step.rewards, strict=True):
                made = tricks[board - 1, 4, view.seat.code]
                score = trickwise.robots.Contract("3NT").score(made, vulnerable=view.is_vulnerable)
                assert rewards[view.seat] == score
        assert step.board.tolist() == list(range(21, 81))
    with pytest.raises(trickwise.UsageError, match="fail a spot check"):
        VectorEnv("bridge", 1, rules=rules, **from_lists | {"tricks": 13 - tricks})


def test_boards_without_a_decision_are_passed_over():
    env = VectorEnv("bridge", 50, "skip", robots={"NES": "sayc+heuristic"}, bidder="sayc")
    rng = np.random.default_rng(0)
    step = env.reset()
    assert step.board.max() > 50
    for _ in range(60):
        assert step.is_playing.all() and (step.seat == 3).all()
        step = env.step(at_random(step, rng))
        assert not step.rewards[~step.done].any()
    with pytest.raises(trickwise.UsageError, match="no decision in 10,000 boards"):
        VectorEnv("bridge", 1, bidder="passive").reset()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tables": 0}, "tables must be a whole number"),
        ({"tables": 10**9}, "tables must be a whole number"),
        ({"seed": 1.5}, "a seed is text"),
        ({"rules": "x"}, "rules must be a dict"),
        ({"robots": {"NESW": "sayc"}}, "nothing is left"),
        ({"robots": {"N": "sayc", "NS": "bbs"}}, "seat N is given twice"),
        ({"robots": {"N": 'program,command="true"'}}, "is a program"),
        ({"robots": {"N": "sayc,level=9"}}, "level must be"),
        ({"duplicate": {"NS": "sayc"}}, "each of the other table's seats"),
        ({"deals": []}, "give 1 to"),
        ({"tricks": [1]}, "tricks go with deals"),
    ],
)
def test_a_bad_setting_is_refused(options, message):
    with pytest.raises(trickwise.UsageError, match=message):
        VectorEnv(**options)


def test_misuse_cannot_reach_the_tables():
    env = VectorEnv(tables=2000, seed="threads", robots={"EW": "sayc"}, player="heuristic")
    for early in (lambda: env.step([0] * 2000), lambda: env.view(0), lambda: encode(None)):
        with pytest.raises(trickwise.UsageError):
            early()
    env.reset()

    def step_or_be_refused(_):
        try:
            return env.step(np.zeros(2000, int)).legal[:, 0].all()
        except trickwise.UsageError as error:
            return "under way" in str(error)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(step_or_be_refused, range(40)))


def test_it_imports_neither_ray_nor_duckdb():
    script = (
        "import sys, trickwise; trickwise.VectorEnv(robots={'EW': 'sayc'}).reset(); "
        "print({'ray', 'duckdb', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_given_deal_with_no_decision_gives_way_to_the_next():
    flat = "N:AKQJ.432.765.T98 432.765.T98.AKQJ 765.T98.AKQJ.432 T98.AKQJ.432.765"
    opened = "N:AKQJT.A32.765.T9 432.765.T98.AKQJ 765.T98.AKQJ.432 98.KQJ4.432.8765"
    env = VectorEnv("bridge", 2, bidder="sayc", deals=[opened, flat])
    assert env.reset().board.tolist() == [1, 1]


def test_ragged_tricks_and_margins_against_the_field_are_refused():
    deal = "N:AKQJ.432.765.T98 432.765.T98.AKQJ 765.T98.AKQJ.432 T98.AKQJ.432.765"
    with pytest.raises(trickwise.UsageError, match="in the shape"):
        VectorEnv("bridge", 1, "x", {"play": "double_dummy"}, deals=[deal], tricks=[[1], [1, 2]])
    with pytest.raises(trickwise.UsageError, match="two tables"):
        VectorEnv("bridge", 1, "x", {"scoring": "cross_imps"}, duplicate="sayc")


@pytest.mark.parametrize("option", ["robots", "player", "duplicate"])
def test_a_lone_bidder_plays_as_heuristic(option):
    def rewards(robot):
        given = {option: {"EW": robot} if option == "robots" else robot}
        env = VectorEnv("bridge", 8, "whole", **given)
        step, found = env.reset(), []
        for _ in range(150):
            step = env.step(step.legal.shape[1] - 1 - step.legal[:, ::-1].argmax(axis=1))
            found.append(step.rewards.tolist())
        return found

    assert rewards("sayc") == rewards("sayc+heuristic") != rewards("sayc+passive")


def test_seated_robots_show_their_convention_cards_and_must_agree():
    env = VectorEnv("bridge", 1, robots={"EW": "bbs+heuristic"})
    env.reset()
    assert [bool(env.view(0).convention_card(seat)) for seat in "NESW"] == [False, True] * 2
    with pytest.raises(trickwise.UsageError, match="sayc cannot partner bbs"):
        VectorEnv("bridge", 1, robots={"N": "sayc", "S": "bbs"})


@each_game
def test_an_action_that_is_tried_out_earns_what_taking_it_would(game, robot, rules):
    robot = robot.replace("random", "heuristic")
    options = {"rules": rules, "seed": "tried", "tables": 6}
    trying = VectorEnv(game, stand_in=robot, **options)
    step = trying.reset()
    actions = step.legal.argmax(axis=1) + (game != "spades") * 3 * step.legal[:, 3]
    margins = trying.try_out(range(6), actions)
    assert margins.any()
    assert (trying.try_out([4, 4, 1], actions[[4, 4, 1]]) == margins[[4, 4, 1]]).all()

    taking, waiting = VectorEnv(game, duplicate=robot, **options), set(range(1, 7))

    def choose(row, board):
        if board in waiting:
            waiting.remove(board)
            return actions[row]
        return column_of(taking, trickwise.ask(robot, taking.view(row)))

    assert np.array_equal(earned(taking, choose, 6), margins)
    taking.reset()
    assert (trying.step(actions).observations == taking.step(actions).observations).all()


@pytest.mark.parametrize(
    ("stand_in", "rows", "actions", "message"),
    [
        (None, [0], [0], "needs a stand_in"),
        ("sayc", [2], [0], "no row 2"),
        ("sayc", [0], [1], "row 0: 1 is X"),
        ("sayc", [0, 1], [0], "one action for each"),
        ("sayc", [0], ["Pass"], "one action for each"),
    ],
)
def test_what_cannot_be_tried_out_is_refused(stand_in, rows, actions, message):
    env = VectorEnv("bridge", 2, stand_in=stand_in)
    env.reset()
    with pytest.raises(trickwise.TrickwiseError, match=message):
        env.try_out(rows, actions)
