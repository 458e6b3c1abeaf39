# Three shards, each on its own runner with its own stack, and one job that gives the verdict.
name: e2e
on: [push, pull_request]

permissions:
  contents: read

env:
  # Where you keep the archive that `make dist` builds.
  TAPGATE_ARCHIVE: ${{ vars.TAPGATE_ARCHIVE }}

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - name: Install tapgate
        run: curl -fsSL "$TAPGATE_ARCHIVE" | sudo tar -xz -C /usr/local --strip-components 1 --no-same-owner
      # The registry's `start` command brings the stack up.
      - run: tapgate run --shard ${{ matrix.shard }}/${{ strategy.job-total }} --report-dir reports
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: reports
          overwrite: true

  # Make this the required check. It runs after a failed shard too, since a skipped job counts as a pass.
  verdict:
    needs: shard
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - name: Install tapgate
        run: curl -fsSL "$TAPGATE_ARCHIVE" | sudo tar -xz -C /usr/local --strip-components 1 --no-same-owner
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: tapgate report shards/* --report-dir reports
      # A shard that failed before tapgate ran may have left the artefact of an earlier attempt.
      - if: ${{ needs.shard.result != 'success' }}
        run: exit 1
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports
          overwrite: true
