<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.kernelscope.Kernelscope</id>
  <name>Kernelscope</name>
  <summary>Explore GPUs and run kernels with no host code</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Kernelscope shows all that a machine's OpenCL and CUDA devices can do, and runs any kernel that you type
      or open: checked, timed and charted.
    </p>
    <ul>
      <li>Every device property, explained, compared and exported as a report</li>
      <li>A playground with live results, a checker for bad accesses and races, and a tuner</li>
      <li>Benchmarks of memory, arithmetic, tensor cores and transfers</li>
      <li>Devices of other machines, through SSH or Slurm</li>
    </ul>
  </description>
  <launchable type="desktop-id">kernelscope.desktop</launchable>
  <provides>
    <binary>kernelscope</binary>
    <mediatype>text/x-opencl-src</mediatype>
    <mediatype>text/x-cuda-src</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
