<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <!-- A scene shares .toml with other files, so only one named NAME.cardioid.toml is claimed. -->
  <mime-type type="application/x-cardioid">
    <comment>Cardioid scene</comment>
    <sub-class-of type="text/plain"/>
    <generic-icon name="cardioid"/>
    <glob pattern="*.cardioid.toml"/>
  </mime-type>
  <mime-type type="application/x-kalles-fraktaler">
    <comment>Kalles Fraktaler location</comment>
    <sub-class-of type="text/plain"/>
    <generic-icon name="cardioid"/>
    <glob pattern="*.kfr"/>
  </mime-type>
  <mime-type type="application/x-fraktaler-3">
    <comment>Fraktaler 3 parameters</comment>
    <sub-class-of type="text/plain"/>
    <generic-icon name="cardioid"/>
    <glob pattern="*.f3.toml"/>
  </mime-type>
  <mime-type type="application/x-xaos-position">
    <comment>XaoS position</comment>
    <sub-class-of type="text/plain"/>
    <generic-icon name="cardioid"/>
    <glob pattern="*.xpf"/>
  </mime-type>
  <mime-type type="application/x-fractint-parameters">
    <comment>Fractint parameters</comment>
    <sub-class-of type="text/plain"/>
    <generic-icon name="cardioid"/>
    <glob pattern="*.par" weight="40"/>
  </mime-type>
  <mime-type type="application/x-ultra-fractal-parameters">
    <comment>Ultra Fractal parameters</comment>
    <sub-class-of type="text/plain"/>
    <generic-icon name="cardioid"/>
    <glob pattern="*.upr"/>
  </mime-type>
</mime-info>
