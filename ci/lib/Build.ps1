# What qualify.ps1 and test.ps1 share. Sourcing it moves to the project's root.

$ErrorActionPreference = 'Stop'
Set-Location (Join-Path $PSScriptRoot '../..')

function Stop-Script([string] $Message) {
    [Console]::Error.WriteLine("headway: $Message")
    exit 2
}

function Test-Program([string] $Name) { [bool] (Get-Command $Name -ErrorAction SilentlyContinue) }

$MissingNvcc = 'nvcc is missing. Install the CUDA toolkit, 12.4 or later: winget install Nvidia.CUDA'

# CUDA 13 needs driver 580 and compute capability 7.5.
function Test-ToolkitTooNew {
    $ErrorActionPreference = 'Continue'  # PowerShell 5 would otherwise stop at anything on standard error
    if (-not (Test-Program nvidia-smi)) { return $false }
    if ("$(nvcc --version)" -notmatch 'release (\d+)' -or [int] $Matches[1] -le 12) { return $false }
    foreach ($gpu in nvidia-smi '--query-gpu=driver_version,compute_cap' '--format=csv,noheader' 2>$null) {
        if ($gpu -notmatch '^(\d+)[\d.]*, (\d+\.\d+)') { continue }
        if ([int] $Matches[1] -lt 580 -or [version] $Matches[2] -lt [version] '7.5') { return $true }
    }
    $false
}

function Find-Vcpkg {
    if ($env:VCPKG_ROOT) { return $env:VCPKG_ROOT }
    if ($env:VCPKG_INSTALLATION_ROOT) { return $env:VCPKG_INSTALLATION_ROOT }
    $vswhere = "${env:ProgramFiles(x86)}/Microsoft Visual Studio/Installer/vswhere.exe"
    if (-not (Test-Path -LiteralPath $vswhere)) { return }
    & $vswhere -products '*' -sort -property installationPath | ForEach-Object { Join-Path $_ 'VC/vcpkg' } |
        Where-Object { Test-Path -LiteralPath "$_/scripts/buildsystems/vcpkg.cmake" } | Select-Object -First 1
}

# Visual Studio ignores PATH, and knows a toolkit only if that was installed after it. This names the one on PATH.
function Get-CudaToolset {
    $toolkit = Split-Path (Split-Path (Get-Command nvcc | Select-Object -First 1).Source)
    if (Test-Path -LiteralPath "$toolkit/extras/visual_studio_integration/MSBuildExtensions") { "cuda=$toolkit" }
}

# vcpkg installs the libraries while CMake configures. The compilers need an administrator, so they are only named.
function Build-Headway([string] $Cuda, [string[]] $BuildOptions = @()) {
    $preset = if ($env:HEADWAY_PRESET) { $env:HEADWAY_PRESET } else { 'msvc' }
    $options = @("-DHEADWAY_CUDA=$Cuda")
    if (-not (Test-Program cmake)) { Stop-Script 'cmake is missing. Install it: winget install Kitware.CMake' }
    if ($Cuda -eq 'ON' -and (Test-ToolkitTooNew)) {
        Stop-Script ('CUDA 13 cannot serve a GPU older than Turing or a driver older than 580, which this machine has. ' +
            'Build with CUDA 12: put its nvcc first on PATH.')
    }
    if ($preset -eq 'msvc') {
        $env:VCPKG_ROOT = Find-Vcpkg
        if (-not $env:VCPKG_ROOT) {
            Stop-Script 'Install Visual Studio 2022 with its C++ tools, and vcpkg; then set VCPKG_ROOT to the vcpkg folder.'
        }
        [Console]::Error.WriteLine('headway: vcpkg will install any library of vcpkg.json that is missing')
        $toolset = if ($Cuda -eq 'ON') { Get-CudaToolset }
        if ($toolset) {
            $options += '-T', $toolset
            # CMake refuses to change the toolset of a folder.
            $cache = Get-Content build/CMakeCache.txt -ErrorAction SilentlyContinue
            if ($cache -and $cache -notcontains "CMAKE_GENERATOR_TOOLSET:INTERNAL=$toolset") { $options += '--fresh' }
        }
    }
    cmake --preset $preset @options
    if ($LASTEXITCODE) { exit 2 }
    cmake --build build --config Release --parallel ([Environment]::ProcessorCount) @BuildOptions
    if ($LASTEXITCODE) { exit 2 }
}
