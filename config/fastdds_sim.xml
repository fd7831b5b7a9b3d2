<?xml version="1.0" encoding="UTF-8"?>
<!--
  A server drops its reply if it has not discovered the client within max_blocking_time, which is
  0.1 s by default. Discovery takes seconds when one of its messages has to be resent.
  The wait blocks the node, so a real robot's nodes do not load this file.
-->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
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
