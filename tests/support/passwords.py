"""A password hasher for the test process alone. The product has no setting that could choose it."""

from django.contrib.auth.hashers import PBKDF2PasswordHasher


class CheapHasher(PBKDF2PasswordHasher):
    """The real format, which carries its own cost, so that a live server can check these hashes too."""

    iterations = 1

    def must_update(self, encoded):
        return False  # a hash that a real server or an earlier release made stays as it is
