"""How a console user proves who they are, and the working state of their sessions."""

from django.conf import settings
from django.db import models

from governance.models.base import new_uid, one_of

SESSION_TABLES = ("governance_signin", "governance_sentform")  # no backup holds them


class AuthenticatorKind(models.TextChoices):
    TOTP = "totp", "Authenticator app"
    PASSKEY = "passkey"
    RECOVERY_CODE = "recovery_code"
    PROVIDER = "provider"  # stands in place of the password


class Authenticator(models.Model):
    """A second factor, or the identity that the OpenID Connect provider knows the user by."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="authenticators")
    uid = models.CharField(max_length=16, unique=True, default=new_uid)
    kind = models.CharField(max_length=16, choices=AuthenticatorKind)
    digest = models.CharField(max_length=64, db_index=True, default="")  # of an identity or a recovery code
    sealed = models.BinaryField(default=b"")  # a TOTP secret, or a passkey's public key
    created_at = models.DateTimeField()
    # Working state, which changes without an event.
    used_at = models.DateTimeField(null=True)
    counter = models.BigIntegerField(default=0)  # the last TOTP step, or the passkey's signature count
    failures = models.IntegerField(default=0)
    paused_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            one_of("kind", AuthenticatorKind, "authenticator_kind"),
            models.UniqueConstraint(
                fields=["digest"], condition=models.Q(kind="provider"), name="one_account_per_identity"
            ),
        ]


class SignIn(models.Model):
    """A session counts only while its row is here."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sign_ins")
    uid = models.CharField(max_length=16, unique=True, default=new_uid)
    started_at = models.DateTimeField()
    proved_at = models.DateTimeField()  # earlier, if the provider relied on a session of its own
    with_factor = models.BooleanField(default=False)
    address = models.CharField(max_length=45, default="")
    # For a session from the provider: when that last confirmed the person's groups, and was last asked to.
    vouched_at = models.DateTimeField(null=True)
    asked_at = models.DateTimeField(null=True)
    sealed_grant = models.TextField(default="")  # its refresh token, if it gave one


class SentForm(models.Model):
    """A console form that changed something, and the answer that it got."""

    digest = models.CharField(max_length=64, primary_key=True)
    attempt = models.CharField(max_length=16)
    at = models.DateTimeField()
    sealed_answer = models.BinaryField(null=True)  # under a key that only the sending browser can give
