from django.urls import include, path

urlpatterns = [path("", include("governance.api.urls")), path("", include("review.urls"))]
