rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 5240139109
  files:
  - duration:
      nanoseconds: 5240139109
    message_count: 196
    path: 00001_jersey_push_1.mcap
    starting_time:
      nanoseconds_since_epoch: 1798584686695654733
  message_count: 196
  relative_file_paths:
  - 00001_jersey_push_1.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1798584686695654733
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
  - message_count: 97
    topic_metadata:
      name: /joint_states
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
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 96
    topic_metadata:
      name: /gripper/state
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
      type: sograb_ros/msg/GripperState
      type_description_hash: 
        RIHS01_81ed355d46eb5fa3030b30c438596c1495850e701577452ee03cdc532656030f
  - message_count: 1
    topic_metadata:
      name: /cloth/views
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 4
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
      type: sograb_ros/msg/ClothViews
      type_description_hash: 
        RIHS01_1d545b94b3972e6699bba7e4c8aabcfb3c688cfae7b326e9b96c06152dc4886e
  - message_count: 1
    topic_metadata:
      name: /cloth/score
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
      type: sograb_ros/msg/ClothScore
      type_description_hash: 
        RIHS01_2359819d6ee1d534c25fea43694a74629d5c5b6931be7d8751c8c4f4d35aa965
  version: 9
