<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on the listed addresses only. sograb_ros fills in the two lists. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <!-- bytes; the kernel caps them at net.core.wmem_max and rmem_max -->
      <sendBufferSize>8388608</sendBufferSize>
      <receiveBufferSize>8388608</receiveBufferSize>
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <interfaceWhiteList>$interfaces</interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="sograb" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>udp</transport_id>
      </userTransports>
      <builtin>
        <initialPeersList>$peers</initialPeersList>
      </builtin>
    </rtps>
  </participant>
</profiles>
