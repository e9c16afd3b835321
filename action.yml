name: judge
description: Install a release of judge, restore its cache and run it

inputs:
  arguments:
    description: The arguments of judge. Quotes group words, and nothing is expanded
    default: run --strict
  working-directory:
    description: The folder to run judge in
    default: .
  version:
    description: The exact version to install. The default is the version of the action itself
  sha256:
    description: The archive's SHA-256. The default is the one that is published beside it
  url:
    description: The https or file URL of a folder with the release's files. The default is the action's own GitHub release
  cache-key:
    description: Keeps apart the caches of the jobs of one matrix
    default: default

# Inputs reach the scripts only as environment variables, so that a shell never reads them as code.
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/install"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_URL: ${{ inputs.url }}
    - id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.install.outputs.cache }}
        key: judge-${{ steps.install.outputs.version }}-${{ runner.arch }}-${{ github.job }}-${{ inputs.cache-key }}-${{ github.sha }}
        restore-keys: judge-${{ steps.install.outputs.version }}-${{ runner.arch }}-${{ github.job }}-${{ inputs.cache-key }}-
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/run"'
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
    # The cache is saved after a wrong verdict too, so that the next push judges only what changed.
    - if: ${{ !cancelled() && steps.restore.outcome == 'success' && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.install.outputs.cache }}
        key: ${{ steps.restore.outputs.cache-primary-key }}
