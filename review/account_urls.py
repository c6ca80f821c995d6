"""The addresses of signing in, and of a user's own account."""

from django.contrib.auth.views import LogoutView
from django.urls import path

from review.oversight import users
from review.views import accounts, own_account, provider, second_factor

urlpatterns = [
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-in/second-factor/", second_factor.ask, name="sign-in-factor"),
    path("sign-in/provider/", provider.leave, name="sign-in-provider"),
    path("sign-in/provider/done/", provider.come_back, name="sign-in-provider-done"),
    path("sign-out/", LogoutView.as_view(next_page="sign-in"), name="sign-out"),
    path("password/", accounts.change_password, name="change-password"),
    path("password/<uidb64>/<token>/", accounts.SetPassword.as_view(), name="set-password"),
    path("tenant/", accounts.switch_tenant, name="switch-tenant"),
    path("account/", own_account.show, name="account"),
    path("account/app/", own_account.add_app, name="add-app"),
    path("account/passkey/", own_account.add_passkey, name="add-passkey"),
    path("account/factors/<uid>/remove/", own_account.remove_factor, name="factor-remove"),
    path("account/recovery-codes/", own_account.renew_codes, name="recovery-codes"),
    path("account/sign-out-elsewhere/", own_account.sign_out_elsewhere, name="sign-out-elsewhere"),
    path("settings/users/<name>/reset-factors/", users.reset_factors, name="user-reset-factors"),
    path("settings/users/<name>/sign-out/", users.sign_out, name="user-sign-out"),
]
