# A DSC resource whose instances are text files.
param([string]$Operation)
$ErrorActionPreference = 'Stop'
$instance = [Console]::In.ReadToEnd() | ConvertFrom-Json

if ($Operation -eq 'set') { [IO.File]::WriteAllText($instance.path, $instance.words) }
if ($Operation -eq 'delete') { Remove-Item -LiteralPath $instance.path -ErrorAction Ignore; exit }

$state = @{ path = $instance.path; _exist = Test-Path -LiteralPath $instance.path }
if ($state._exist) { $state.words = [IO.File]::ReadAllText($instance.path) }
$state | ConvertTo-Json -Compress
