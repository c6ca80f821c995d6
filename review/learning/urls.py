"""The addresses of rules and spot checks."""

from django.urls import path

from review.learning import rules, spot_checks

urlpatterns = [
    path("rules/", rules.listed, name="rules"),
    path("rules/new/", rules.write, name="rule-new"),
    path("rules/suggestions/<uid>/", rules.suggestion, name="suggestion"),
    path("rules/<uid>/", rules.show, name="rule"),
    path("spot-checks/", spot_checks.listed, name="spot-checks"),
    path("spot-checks/<uid>/", spot_checks.show, name="spot-check"),
]
