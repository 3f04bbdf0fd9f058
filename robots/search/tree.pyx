"""Information-set Monte Carlo tree search.

The root tries each choice in the same sampled worlds and drops the worse half at intervals
(sequential halving: Karnin, Koren and Somekh, 2013), so the luck of the deal cancels out. Below
it, a node is what one seat knows: its hand and the actions so far. No seat can therefore act on
cards that it does not see. A guide decides until a node has been met often enough to learn from.
"""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport calloc, free, malloc

from trickwise.core.bits cimport cardset_t, first, holds
from trickwise.core.randomness cimport next_word, rng_t
from trickwise.core.view cimport OVER, PLAY, view_t
from trickwise.robots.base cimport Robot, choose
from trickwise.robots.search.sampler cimport sample_world, sampler_t


cdef enum:
    TOP_LEVEL = 6
    HORIZON = 12  # The tree looks at this many real choices below the root.
    EXPAND_AFTER = 12  # The visits after which a node tries more than the guide's choice.
    STRIDE = 24  # Many worlds that are a little alike serve better than a few independent ones.
    MOST_BRANCHES = 13

# In the units of a payoff.
cdef double EXPLORATION = 0.3
cdef double DISTRUST = 0.05  # How much worse than the guide's an untried action is taken to be,
cdef double PRIOR_VISITS = 4  # and how firmly.
cdef double HEAD_START = 1.5  # Of the guide's choice at the root, over all playouts together.

ctypedef struct branch_t:
    double total
    int visits, action

ctypedef struct node_t:
    int size, visits
    branch_t branches[MOST_BRANCHES]  # The guide's choice comes first.

# A hash table's entry. Until it has a node, another key may replace it.
ctypedef struct slot_t:
    uint64_t key
    node_t* node
    branch_t guided

ctypedef struct tree_t:
    const sampler_t* sampler
    payoff_t payoff
    slot_t* slots
    node_t* nodes
    int slot_count, nodes_left


cdef int playouts_at(object level) except -1:
    if type(level) is not int or not 1 <= level <= TOP_LEVEL:
        raise ValueError(f"level must be a whole number from 1 to {TOP_LEVEL}, not {level!r}")
    return 125 << 2 * (level - 1)


cdef inline uint64_t mixed(uint64_t key, uint64_t more) noexcept nogil:
    cdef rng_t mixer = rng_t(state=key ^ more)
    return next_word(&mixer)


cdef void grow(tree_t* tree, slot_t* slot, const view_t* view) noexcept nogil:
    tree.nodes_left -= 1
    cdef node_t* node = &tree.nodes[tree.nodes_left]
    cdef cardset_t rest = view.legal & ~tree.sampler.equals(view, slot.guided.action)
    node.branches[0] = slot.guided
    node.size, node.visits = 1, slot.guided.visits
    while rest and node.size < MOST_BRANCHES:
        node.branches[node.size] = branch_t(total=0, visits=0, action=first(rest))
        node.size += 1
        rest &= ~tree.sampler.equals(view, first(rest))
    slot.node = node


cdef branch_t* most_promising(node_t* node) noexcept nogil:
    """The PUCT rule (Rosin, 2011), with each mean drawn towards a little less than the guide's."""
    cdef branch_t* best = node.branches
    cdef branch_t* branch
    cdef double prior = best.total / best.visits, exploration = EXPLORATION * sqrt(node.visits)
    cdef double promise, most = prior + exploration / (best.visits + PRIOR_VISITS)
    cdef int at
    for at in range(1, node.size):
        branch = &node.branches[at]
        promise = branch.total + PRIOR_VISITS * (prior - DISTRUST) + exploration
        promise /= branch.visits + PRIOR_VISITS
        if promise > most:
            best, most = branch, promise
    node.visits += 1
    return best


cdef branch_t* branch_at(
    tree_t* tree, uint64_t key, const view_t* view, Robot guide, rng_t* rng
) noexcept nogil:
    """The action to try here, with its record. NULL if the table has no room for it."""
    cdef slot_t* slot = &tree.slots[key & (tree.slot_count - 1)]
    if slot.key != key:
        if slot.node or slot.guided.visits > 1:
            return NULL
        slot.key = key
        slot.guided = branch_t(total=0, visits=0, action=choose(guide, view, rng))
    if not slot.node and slot.guided.visits >= EXPAND_AFTER and tree.nodes_left:
        grow(tree, slot, view)
    return most_promising(slot.node) if slot.node else &slot.guided


cdef double try_action(
    tree_t* tree, state_t* world, int action, Robot guide, rng_t* rng
) noexcept nogil:
    """Play a world out from `action`, update the tree, and return its worth to the seat on turn."""
    cdef branch_t* path[HORIZON]
    cdef uint8_t seats[HORIZON]
    cdef double worth[4]
    cdef const view_t* view = &world.view
    cdef branch_t* branch
    cdef uint64_t history = 0
    # Before the play, some actions are secret and the rest lead too many ways for a tree.
    cdef int at, depth = 0, horizon = HORIZON if tree.slots and view.phase == PLAY else 0
    cdef int searcher = world.actor
    tree.sampler.apply(world, action)
    while view.phase != OVER:
        branch = NULL
        if depth < horizon:
            history = mixed(history, action)
            if view.legal & (view.legal - 1):
                branch = branch_at(tree, mixed(history, view.hand), view, guide, rng)
        if branch and holds(view.legal, branch.action):
            path[depth], seats[depth] = branch, world.actor
            depth += 1
            action = branch.action
        else:
            action = choose(guide, view, rng)
        tree.sampler.apply(world, action)
    tree.payoff(world, worth)
    for at in range(depth):
        path[at].total += worth[seats[at]]
        path[at].visits += 1
    return worth[searcher]


cdef int list_choices(
    const sampler_t* sampler, cardset_t choices, int favourite, branch_t* branches
) noexcept nogil:
    """One of each group of equal actions, starting with `favourite`."""
    cdef int size = 0, action = favourite
    while True:
        branches[size] = branch_t(total=0, visits=0, action=action)
        size += 1
        choices &= ~sampler.equals(&sampler.view, action)
        if not choices:
            return size
        action = first(choices)


cdef void put_best_first(branch_t* branches, int size) noexcept nogil:
    cdef int end, at
    for end in range(1, size):
        at = end
        while at and branches[at].total > branches[at - 1].total:
            branches[at], branches[at - 1] = branches[at - 1], branches[at]
            at -= 1


cdef int search(
    const plan_t* plan, Robot guide, const view_t* view, cardset_t choices, rng_t* rng
) noexcept nogil:
    if not view.legal & (view.legal - 1):
        return first(view.legal)
    cdef sampler_t sampler
    plan.start_sampler(&sampler, view, True)
    return search_worlds(plan, &sampler, sample_world, guide, view, choices, rng)


cdef int search_worlds(
    const plan_t* plan, sampler_t* sampler, draw_t draw, Robot guide, const view_t* view,
    cardset_t choices, rng_t* rng,
) noexcept nogil:
    cdef branch_t roots[64]
    cdef int size = list_choices(sampler, choices, choose(guide, view, rng), roots)
    if size == 1:
        return roots[0].action
    cdef tree_t tree = tree_t(
        sampler=sampler, payoff=plan.payoff, slots=NULL, nodes=NULL, slot_count=1024,
        nodes_left=plan.playouts // 8,
    )
    while tree.slot_count < 2 * plan.playouts:
        tree.slot_count *= 2
    tree.nodes = <node_t*>malloc(tree.nodes_left * sizeof(node_t))
    if tree.nodes:
        tree.slots = <slot_t*>calloc(tree.slot_count, sizeof(slot_t))
    cdef state_t world, trial
    cdef int at, rounds = 1
    while size > 1 << rounds:
        rounds += 1
    sampler.stride = STRIDE
    roots[0].total = HEAD_START
    while size > 1:
        for _ in range(max(1, plan.playouts // (rounds * size))):
            draw(sampler, rng, &world)
            for at in range(size):
                trial = world
                roots[at].total += try_action(&tree, &trial, roots[at].action, guide, rng)
        put_best_first(roots, size)
        size = (size + 1) // 2
    free(tree.slots)
    free(tree.nodes)
    return roots[0].action
