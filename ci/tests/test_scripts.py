"""Which toolkit ci/lib chooses, among stand-ins for nvcc, nvidia-smi, conda and cmake."""

import shutil
import subprocess

from fixture import ROOT, ScratchTest

HOPPER, PASCAL, OLD_DRIVER, JETSON = "580.65.06, 9.0", "580.65.06, 6.1", "570.86.10, 9.0", "[N/A], [N/A]"


class ToolkitTest(ScratchTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "ci/lib", self.folder / "ci/lib")
        (self.folder / "bin").mkdir()
        for tool in "awk cat chmod dirname grep mkdir nproc sed timeout".split():
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))

    def nvcc(self, name, version):
        return str(self.script(name, f"echo 'Cuda compilation tools, release {version}, V{version}.88'"))

    def conda(self):
        self.script("bin/micromamba", f"""
            echo "$*" >>conda.log
            while [[ $1 != --prefix ]]; do shift; done
            mkdir -p "$2/bin"
            printf '#!/bin/bash\\necho release %s,' "${{*: -1}}" | sed s/cuda-version=// >"$2/bin/nvcc"
            chmod +x "$2/bin/nvcc" """)

    def shell(self, gpus, commands='find_nvcc; "$CUDACXX" --version', **variables):
        self.script("bin/nvidia-smi", f"echo '{gpus}'")
        return subprocess.run(["/bin/bash", "-euo", "pipefail", "-c", f". ci/lib/build.sh; {commands}"],
                              env={"PATH": f"{self.folder}/bin", "CUDA_PATH": f"{self.folder}/cuda"} | variables,
                              cwd=self.folder, text=True, capture_output=True)

    def test_cuda_13_is_kept_where_it_runs(self):
        self.nvcc("bin/nvcc", "13.0")
        self.conda()
        for gpus in HOPPER, JETSON, "":
            with self.subTest(gpus):
                self.assertIn("release 13.0", self.shell(gpus).stdout)

    def test_cuda_12_is_fetched_where_13_cannot_run(self):
        self.nvcc("bin/nvcc", "13.0")
        self.conda()
        for gpus in PASCAL, OLD_DRIVER, f"{HOPPER}\n{PASCAL}":
            with self.subTest(gpus):
                self.assertIn("release 12.9", self.shell(gpus).stdout)

    def test_an_installed_cuda_12_comes_first(self):
        self.nvcc("bin/nvcc", "13.0")
        self.nvcc("cuda-12.4/bin/nvcc", "12.4")
        self.conda()
        self.assertIn("release 12.4", self.shell(PASCAL).stdout)

    def test_without_conda_it_asks_for_cuda_12(self):
        self.nvcc("bin/nvcc", "13.0")
        done = self.shell(PASCAL)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("Build with CUDA 12", done.stderr)

    def test_a_named_compiler_is_obeyed_with_a_warning(self):
        self.conda()
        done = self.shell(OLD_DRIVER, CUDACXX=self.nvcc("named/nvcc", "13.0"))
        self.assertIn("release 13.0", done.stdout)
        self.assertIn("CUDA 12", done.stderr)

    def test_a_build_folder_does_not_keep_the_wrong_toolkit(self):
        self.script("bin/cmake", 'echo "$*" >>cmake.log')
        self.script("bin/c++", "")
        self.write("build/CMakeCache.txt", f"CMAKE_CUDA_COMPILER:FILEPATH={self.nvcc('bin/nvcc', '13.0')}\n")
        self.nvcc("cuda-12.4/bin/nvcc", "12.4")
        for gpus in HOPPER, PASCAL:
            self.shell(gpus, "find_nvcc; configure_installing_if_needed default")
        self.assertEqual(["--fresh" in line for line in (self.folder / "cmake.log").read_text().splitlines()], [False, True])

    def test_warnings_of_cmake_are_shown(self):
        self.script("bin/cmake", "echo a warning >&2")
        self.script("bin/c++", "")
        self.assertIn("a warning", self.shell(HOPPER, "configure_installing_if_needed default").stderr)

    def test_nvcc_is_fetched(self):
        self.conda()
        self.assertIn("release 13.", self.shell(HOPPER).stdout)

    def test_a_jetson_is_sent_to_jetpack(self):
        self.conda()
        done = self.shell(JETSON, "is_jetson() { true; }; find_nvcc")
        self.assertIn("JetPack", done.stderr)
        self.assertFalse((self.folder / "conda.log").exists())

    def test_a_distribution_that_is_too_old_is_named(self):
        done = self.shell(JETSON, "codename() { echo jammy; }; install_build_packages")
        self.assertEqual(done.returncode, 2)
        self.assertIn("too old", done.stderr)
