import asyncio

import ogive
from ogive.engine.launch import planned
from ogive.engine.run import opened_run
from ogive.engine.study_spec import make_spec


def test_progress_fits_seldom_and_ends_at_the_threshold_of_the_card(tmp_path):
    async def watched():
        spec = make_spec(["baseline/weak"], ["sat"], {"out": tmp_path, "seed": "test", "trials": 60})
        shown = []
        async with planned(spec) as plan:
            with opened_run(plan, print) as run:
                playing = asyncio.create_task(run.play())
                while not playing.done():
                    await asyncio.wait([playing], timeout=0.001)
                    shown += run.progress()
        return shown

    shown = asyncio.run(watched())
    assert len({row.threshold for row in shown if row.scored > 30}) <= 9
    assert vars(shown[-1].threshold) == ogive.load(tmp_path).rows[0]["threshold"]
