from django.urls import path

from governance.api import health, witness
from governance.api.root import api

urlpatterns = [
    path("healthz", health.alive),
    path("readyz", health.ready),
    path("api/witness", witness.look),
    path("api/v1/", api.urls),
]
