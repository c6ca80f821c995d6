"""Delivery over TLS, to a receiver on loopback whose certificate the test makes."""

import ssl
from datetime import timedelta
from ipaddress import ip_address

import pytest
import standardwebhooks
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from governance import clock
from governance.actions.webhooks import send, subscribe
from governance.actions.webhooks.deliver import deliver_due
from tests.actions.webhooks.helpers import endpoint
from tests.support.receiver import Answer, receiving


@pytest.fixture
def certified(receiver, tmp_path, monkeypatch):
    """Makes a server's TLS context, with a certificate that signs itself."""

    def make(address="127.0.0.1", days_left=1, trusted=True):
        key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=receiver")
        ends = clock.now() + timedelta(days=days_left)
        certificate = (
            x509.CertificateBuilder(name, name, key.public_key(), 1, ends - timedelta(days=2), ends)
            .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
            .sign(key, hashes.SHA256())
        )
        pem, public, private = serialization.Encoding.PEM, tmp_path / "cert.pem", tmp_path / "key.pem"
        public.write_bytes(certificate.public_bytes(pem))
        private.write_bytes(
            key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )
        if trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(public))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(public, private)
        return context

    send._authorities.cache_clear()
    yield make
    send._authorities.cache_clear()


def test_a_message_arrives_over_tls(world, hold, certified):
    with receiving(certified()) as receiver:
        _, secret = subscribe.add(receiver.url, actor=world.operator)
        review = hold()["review"]
        assert (receiver.url[:6], deliver_due()) == ("https:", 1)
    [request] = receiver.requests
    assert standardwebhooks.Webhook(secret).verify(request.body, request.headers)["data"]["review"] == review


@pytest.mark.parametrize("fault", [{"trusted": False}, {"address": "127.0.0.2"}, {"days_left": -1}])
def test_nothing_is_sent_past_a_bad_certificate(world, hold, certified, fault):
    with receiving(certified(**fault)) as receiver:
        subscribe.add(receiver.url, actor=world.operator)
        hold()
        assert (deliver_due(), receiver.requests) == (0, [])
    assert "TLS certificate" in endpoint(world).last_error


def test_a_receiver_that_drips_its_answer_over_tls_is_hung_up_on(world, hold, certified, monkeypatch):
    monkeypatch.setattr(send, "TIMEOUT_SECONDS", 2)
    with receiving(certified()) as receiver:
        subscribe.add(receiver.url, actor=world.operator)
        receiver.answers.append(Answer(drips=100))
        hold()
        assert deliver_due() == 0
    assert endpoint(world).last_error == "No answer within 2 seconds."
