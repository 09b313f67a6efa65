# The plugin's hook command where the client runs hooks in PowerShell, as on Windows without
# Git Bash. It follows readfirst-hook step by step, and keeps to the syntax of PowerShell 5.1.
$launcher = "$PSScriptRoot/launch.py"
$venv = "$env:CLAUDE_PLUGIN_DATA/venv"

function Invoke-InVenv {
    foreach ($python in "$venv/Scripts/python.exe", "$venv/bin/python") {
        if (Test-Path -LiteralPath $python) {
            & $python -I $launcher
            exit $LASTEXITCODE
        }
    }
}

if ($env:CLAUDE_PLUGIN_DATA) { Invoke-InVenv }
foreach ($python in Get-Command python3, python, py -CommandType Application -ErrorAction Ignore) {
    & $python -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' *> $null
    if ($LASTEXITCODE -eq 0) {
        & $python -I $launcher
        exit $LASTEXITCODE
    }
}
if ($env:CLAUDE_PLUGIN_DATA -and (Get-Command uv -CommandType Application -ErrorAction Ignore)) {
    $env:UV_HTTP_RETRIES = '0'
    uv venv --directory / --allow-existing --python '>=3.11' $venv *> $null
    Invoke-InVenv
}

$payload = [Console]::In.ReadToEnd() | ConvertFrom-Json
if ($env:READFIRST_MODE -eq 'off') { exit 0 }
if ($payload.timestamp -and -not $payload.tool_use_id) { exit 0 }
$problem = 'readfirst: the plugin needs Python 3.11 or later, and refuses changes to files until it has one. Install uv or a newer Python, or run: claude plugin disable readfirst@readfirst'
$changesFile = $payload.tool_name -in 'Write', 'Edit', 'MultiEdit', 'NotebookEdit'
if ($payload.hook_event_name -eq 'SessionStart') {
    ConvertTo-Json -Compress @{ systemMessage = $problem }
}
elseif ($payload.hook_event_name -eq 'PreToolUse' -and $changesFile) {
    $denial = @{ hookEventName = 'PreToolUse'; permissionDecision = 'deny'; permissionDecisionReason = $problem }
    ConvertTo-Json -Compress @{ hookSpecificOutput = $denial }
}
exit 0
