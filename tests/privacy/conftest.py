from tests.actions.erase.conftest import still_verifies
from tests.review.conftest import console

__all__ = ["console", "still_verifies"]
