"""The console's addresses."""

from django.contrib.auth.views import LogoutView
from django.urls import include, path

from review.views import accounts, queue

urlpatterns = [
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(next_page="sign-in"), name="sign-out"),
    path("password/", accounts.change_password, name="change-password"),
    path("password/<uidb64>/<token>/", accounts.SetPassword.as_view(), name="set-password"),
    path("tenant/", accounts.switch_tenant, name="switch-tenant"),
    path("queue/count/", queue.open_count, name="open-count"),
    path("", include("review.oversight.urls")),
]
