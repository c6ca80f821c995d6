"""The privacy desk's addresses. They hold ids of records, and never a name or a scope."""

from django.urls import path, re_path

from review.oversight import legal_holds, lifts, people

urlpatterns = [
    path("erasures/people/", people.look_up, name="people"),
    path("erasures/people/request/", people.record_request, name="person-request"),
    path("erasures/people/export/", people.export, name="person-export"),
    re_path(
        r"^erasures/people/(?P<kind>subject|scope|request|hold)/(?P<uid>[0-9a-f]{16})/$",
        people.show,
        name="person",
    ),
    path("erasures/holds/", legal_holds.listed, name="holds"),
    path("erasures/holds/new/", legal_holds.place, name="hold-new"),
    path("erasures/holds/<uid>/", legal_holds.show, name="hold"),
    path("erasures/certificates/<uid>/lift/", lifts.lift, name="erasure-lift"),
]
