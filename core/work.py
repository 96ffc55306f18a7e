"""Long work as generators: each yields the share that is done, and returns its result."""

from collections.abc import Generator

type Work[T] = Generator[float, None, T]


def finish[T](work: Work[T]) -> T:
    """Run the work to its end."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value


def stage[T](work: Work[T], start: float, end: float) -> Work[T]:
    """The same work, reporting its progress as the span from start to end of a larger one."""
    try:
        while True:
            yield start + (end - start) * next(work)
    except StopIteration as stop:
        return stop.value
    finally:
        work.close()
