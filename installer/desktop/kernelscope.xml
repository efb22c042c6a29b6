<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-cuda-src">
    <comment>CUDA source code</comment>
    <sub-class-of type="text/x-c++src"/>
    <glob pattern="*.cu"/>
    <glob pattern="*.cuh"/>
  </mime-type>
  <mime-type type="text/x-ptx">
    <comment>PTX assembly</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.ptx"/>
  </mime-type>
  <mime-type type="application/x-cubin">
    <comment>CUDA binary</comment>
    <glob pattern="*.cubin"/>
    <glob pattern="*.fatbin"/>
  </mime-type>
</mime-info>
