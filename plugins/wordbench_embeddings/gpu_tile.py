"""Skip-gram's tile as a Triton kernel.

One tile is too small for a GPU's matrix units, so a step takes those of a few neighbouring
positions at once: the words that their windows cover, against all of their targets. A mask leaves
each position's own contexts x (centre + negatives).
"""

import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def _fetch(addresses: tl.tensor, wanted: tl.tensor) -> tl.tensor:
    """Load past the first-level cache, which never hears of other programs' writes."""
    return tl.load(addresses, wanted, 0.0, cache_modifier=".cg")


@triton.jit(do_not_specialize=["count", "stretch"])  # type: ignore[untyped-decorator]
def train_tiles(
    inputs: tl.tensor,
    outputs: tl.tensor,
    input_shares: tl.tensor,
    output_shares: tl.tensor,
    candidates: tl.tensor,
    firsts: tl.tensor,
    lasts: tl.tensor,
    losses: tl.tensor,
    count: tl.int32,
    stretch: tl.int32,
    rate: tl.float32,
    fall: tl.float32,
    amplify: tl.float32,
    WINDOW: tl.constexpr,
    EACH: tl.constexpr,
    GROUP: tl.constexpr,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    TARGETS: tl.constexpr,
    LANES: tl.constexpr,
) -> None:
    """Each program trains its own `stretch` of the `count` positions, `GROUP` at a step.

    A position has `EACH` candidates: its word and then its negatives. A word's row takes only its
    share of a change. `ROWS` and `TARGETS` are the powers of two that hold a step, and rows are
    taken `LANES` floats at a time.
    """
    start = tl.program_id(0) * stretch
    stop = tl.minimum(start + stretch, count)
    row, target, lane = tl.arange(0, ROWS), tl.arange(0, TARGETS), tl.arange(0, LANES)[None, :]
    is_positive = target % EACH == 0
    weights = tl.where(is_positive, 1.0, amplify)[None, :]
    signs = tl.where(is_positive, 1.0, -1.0)[None, :]
    loss = tl.zeros((ROWS, TARGETS), tl.float32)
    for position in range(start, stop, GROUP):
        places, centres = position - WINDOW + row, position + target // EACH
        has_row = (places >= 0) & (places < count) & (row < GROUP + 2 * WINDOW)
        has_target = (centres < stop) & (target < GROUP * EACH)
        words = tl.load(candidates + places * EACH, has_row, 0)
        targets = tl.load(candidates + position * EACH + target, has_target, 0)
        has_target &= is_positive | (targets != tl.load(candidates + centres * EACH, has_target, 0))
        first, last = (
            tl.load(firsts + centres, has_target, 0),
            tl.load(lasts + centres, has_target, -1),
        )
        used = (places[:, None] >= first[None, :]) & (places[:, None] <= last[None, :])
        used &= places[:, None] != centres[None, :]

        row_at = inputs + words[:, None].to(tl.int64) * WIDTH + lane
        target_at = outputs + targets[:, None].to(tl.int64) * WIDTH + lane
        scores = tl.zeros((ROWS, TARGETS), tl.float32)
        for at in range(0, WIDTH, LANES):
            rows = _fetch(row_at + at, has_row[:, None] & (lane < WIDTH - at))
            columns = _fetch(target_at + at, has_target[:, None] & (lane < WIDTH - at))
            scores = tl.dot(rows, tl.trans(columns), scores)

        wrong = tl.sigmoid(-signs * scores)
        loss -= tl.where(used, weights * tl.log(tl.maximum(1 - wrong, 1e-9)), 0.0)
        steps = tl.where(used, (rate - fall * (position - start)) * weights * signs * wrong, 0.0)
        of_rows = steps * tl.load(input_shares + words)[:, None]
        of_targets = tl.trans(steps * tl.load(output_shares + targets)[None, :])
        for at in range(0, WIDTH, LANES):
            in_rows = has_row[:, None] & (lane < WIDTH - at)
            in_targets = has_target[:, None] & (lane < WIDTH - at)
            rows, columns = _fetch(row_at + at, in_rows), _fetch(target_at + at, in_targets)
            tl.atomic_add(row_at + at, tl.dot(of_rows, columns), in_rows, sem="relaxed")
            tl.atomic_add(target_at + at, tl.dot(of_targets, rows), in_targets, sem="relaxed")
    tl.store(losses + tl.program_id(0), tl.sum(loss))
