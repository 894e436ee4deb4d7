"""A run that would take the files or rows from many works stops: the likelier cause is a drive or an export."""

from indexer.errors import LossError

# A loss is large from this share of the works, if it is of at least so many.
LARGE_LOSSES = ((1.0, 2), (0.5, 3), (0.2, 10))


def is_large(lost: int, among: int) -> bool:
    return any(lost >= max(share * among, least) for share, least in LARGE_LOSSES)


def check_loss(lost: int, among: int, what: str, cause: str) -> None:
    if is_large(lost, among):
        raise LossError(
            f"{lost:,} of {among:,} works would lose their {what}, so nothing was changed. Check that {cause}, "
            "or confirm with --allow-loss."
        )
