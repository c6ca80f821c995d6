"""A seeded simulation of rules and spot checks, in an installation of its own. It needs no models."""

import argparse
import os
import tempfile

import django


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=[1])
    parser.add_argument("--writes", type=int, default=4000, help="disputed writes after the first thousand")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="memdocket-simulation-") as folder:
        for name in [name for name in os.environ if name.startswith(("MEMDOCKET_", "DATABASE_URL"))]:
            del os.environ[name]  # never a developer's own installation
        os.environ.update(
            MEMDOCKET_HOME=f"{folder}/home",
            MEMDOCKET_SEMANTIC="0",
            DJANGO_SETTINGS_MODULE="review.project.settings",
        )
        django.setup()
        from governance.actions.install import open_installation
        from tests.benchmarks.simulation.run import Simulation

        open_installation()
        print(f"A simulation: 1,000 reviews by a person, then {options.writes:,} more disputed writes.")
        print("Targets: 70% fewer reviews, at most 2% of verdicts wrong, the bad source's rule stopped.\n")
        print(
            "| seed | fewer reviews | with spot checks counted | automatic verdicts wrong "
            "| as spot checks estimate it | the bad source's rule | sound rules stopped |\n"
            + "|---" * 7
            + "|"
        )
        for seed in options.seeds:
            print("|", " | ".join(Simulation(seed).run(options.writes)), "|", flush=True)


main()
