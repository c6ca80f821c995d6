from django.urls import path

from governance.api import health
from governance.api.root import api

urlpatterns = [
    path("healthz", health.alive),
    path("readyz", health.ready),
    path("api/v1/", api.urls),
]
