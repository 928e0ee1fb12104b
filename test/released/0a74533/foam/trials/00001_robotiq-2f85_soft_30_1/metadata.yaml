rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 3391223318
  files:
  - duration:
      nanoseconds: 3391223318
    message_count: 11
    path: 00001_robotiq-2f85_soft_30_1.mcap
    starting_time:
      nanoseconds_since_epoch: 1798584698141867686
  message_count: 11
  relative_file_paths:
  - 00001_robotiq-2f85_soft_30_1.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1798584698141867686
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /trial
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 20
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/Trial
      type_description_hash: 
        RIHS01_42bc08615e0407951371df10e8f774068d586612c5e6d14b9f1f83561e3e8385
  - message_count: 8
    topic_metadata:
      name: /foam/samples
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 100000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/SqueezeSamples
      type_description_hash: 
        RIHS01_70c7b211342288bc3daae27e872ed5899030c1cd581cfc95818639ac0669d698
  - message_count: 1
    topic_metadata:
      name: /foam/squeeze
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 20
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/FoamSqueeze
      type_description_hash: 
        RIHS01_ed6f0d1faaafccdcfc4b77f233d590d0d0e22d6065007884c163b14db1d0cf03
  - message_count: 1
    topic_metadata:
      name: /foam/result
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 20
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/FoamResult
      type_description_hash: 
        RIHS01_97d7b66deed08a8a65333d48b338047ada6c085acecae62dafcb2c31e7b450bb
  version: 9
