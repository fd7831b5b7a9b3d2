<?xml version="1.0" encoding="UTF-8"?>
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <!--
      A participant's shared memory holds 512 kB by default, and a 640 x 480 RGB-D frame is 2.2 MB.
      What does not fit overwrites messages that a busy subscriber has yet to read.
    -->
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>camera_frames</transport_id>
        <type>SHM</type>
        <segment_size>3145728</segment_size>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="simulation" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>camera_frames</transport_id>
        </userTransports>
      </rtps>
    </participant>
    <!--
      A server drops its reply if it has not discovered the client within max_blocking_time, which
      is 0.1 s by default. Discovery takes seconds when one of its messages has to be resent.
      The wait blocks the node, so a real robot's nodes do not load this file.
    -->
    <data_writer profile_name="service">
      <qos>
        <reliability>
          <kind>RELIABLE</kind>
          <max_blocking_time>
            <sec>7</sec>
          </max_blocking_time>
        </reliability>
      </qos>
    </data_writer>
  </profiles>
</dds>
