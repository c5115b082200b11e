from tests.rig.kills import PHASES, Ordeal


def test_a_kill_in_each_phase_loses_nothing_and_the_next_start_recovers(tmp_path):
    with Ordeal(tmp_path, seed=1) as ordeal:
        for phase in PHASES:
            ordeal.kill(phase)
        ordeal.recover()
    assert {brief["type"] for brief in ordeal.delivered} == {"x402_spec", "base_gas"}
