# Copy this to .github/workflows/, and put your robot's file in place of mine.py.
name: Robot
on: pull_request
permissions:
  contents: read
jobs:
  no-worse:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install Trickwise, which requirements.txt must name
        run: pip install --requirement requirements.txt
      - name: Fetch the base, which a shallow clone lacks
        run: git fetch --depth=1 origin "$BASE"
      - name: Play the change against the base
        run: |
          trickwise match new=mine.py "base=mine.py@$BASE" --sprt -0.2 0 --boards 200000 \
            --gate --format markdown >> "$GITHUB_STEP_SUMMARY"
