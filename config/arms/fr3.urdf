<?xml version="1.0"?>
<!-- A Franka FR3 with its hand. The joints follow Franka's interface specification, and the body is
     sized after the self-collision model in franka_description. Each capsule is a sphere at each
     end, which the safety check reads, and the cylinder between them, which is only drawn.
     Keep every digit: a change in the last bit of a joint's origin moves a simulated score by 0.001. -->
<robot name="fr3">
  <link name="fr3_link0">
    <collision name="base"><origin xyz="-0.09 0 0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="base"><origin xyz="-0.06 0 0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="base"><origin xyz="-0.075 0 0.06" rpy="0 1.5708 0"/><geometry><cylinder radius="0.06" length="0.03"/></geometry></collision>
  </link>
  <link name="fr3_link1">
    <collision name="base"><origin xyz="0 0 -0.333"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="base"><origin xyz="0 0 -0.05"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="base"><origin xyz="0 0 -0.1915"/><geometry><cylinder radius="0.06" length="0.283"/></geometry></collision>
  </link>
  <link name="fr3_link2">
    <collision name="shoulder"><origin xyz="0 0 -0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="shoulder"><origin xyz="0 0 0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="shoulder"><origin xyz="0 0 0"/><geometry><cylinder radius="0.06" length="0.12"/></geometry></collision>
  </link>
  <link name="fr3_link3">
    <collision name="upper arm"><origin xyz="0 0 -0.22"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="upper arm"><origin xyz="0 0 -0.07"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="upper arm"><origin xyz="0 0 -0.145"/><geometry><cylinder radius="0.06" length="0.15"/></geometry></collision>
  </link>
  <link name="fr3_link4">
    <collision name="elbow"><origin xyz="0 0 -0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="elbow"><origin xyz="0 0 0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="elbow"><origin xyz="0 0 0"/><geometry><cylinder radius="0.06" length="0.12"/></geometry></collision>
  </link>
  <link name="fr3_link5">
    <collision name="forearm"><origin xyz="0 0 -0.31"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="forearm"><origin xyz="0 0 -0.21"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision name="forearm"><origin xyz="0 0 -0.26"/><geometry><cylinder radius="0.06" length="0.1"/></geometry></collision>
    <collision name="forearm"><origin xyz="0 0.08 -0.2"/><geometry><sphere radius="0.025"/></geometry></collision>
    <collision name="forearm"><origin xyz="0 0.08 -0.06"/><geometry><sphere radius="0.025"/></geometry></collision>
    <collision name="forearm"><origin xyz="0 0.08 -0.13"/><geometry><cylinder radius="0.025" length="0.14"/></geometry></collision>
  </link>
  <link name="fr3_link6">
    <collision name="wrist"><origin xyz="0 0 -0.07"/><geometry><sphere radius="0.05"/></geometry></collision>
    <collision name="wrist"><origin xyz="0 0 0.01"/><geometry><sphere radius="0.05"/></geometry></collision>
    <collision name="wrist"><origin xyz="0 0 -0.03"/><geometry><cylinder radius="0.05" length="0.08"/></geometry></collision>
  </link>
  <link name="fr3_link7">
    <collision name="wrist"><origin xyz="0 0 -0.06"/><geometry><sphere radius="0.04"/></geometry></collision>
    <collision name="wrist"><origin xyz="0 0 0.08"/><geometry><sphere radius="0.04"/></geometry></collision>
    <collision name="wrist"><origin xyz="0 0 0.01"/><geometry><cylinder radius="0.04" length="0.14"/></geometry></collision>
    <collision name="wrist"><origin xyz="0.055 0 0.082"/><geometry><sphere radius="0.03"/></geometry></collision>
    <collision name="wrist"><origin xyz="0.065 0 0.082"/><geometry><sphere radius="0.03"/></geometry></collision>
    <collision name="wrist"><origin xyz="0.06 0 0.082" rpy="0 1.5708 0"/><geometry><cylinder radius="0.03" length="0.01"/></geometry></collision>
  </link>
  <link name="fr3_hand_tcp">
    <collision name="hand"><origin xyz="0 -0.065 -0.06340000000000001"/><geometry><sphere radius="0.04"/></geometry></collision>
    <collision name="hand"><origin xyz="0 0.065 -0.06340000000000001"/><geometry><sphere radius="0.04"/></geometry></collision>
    <collision name="hand"><origin xyz="0 0 -0.06340000000000001" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.13"/></geometry></collision>
  </link>
  <link name="fr3_leftfinger">
    <visual>
      <origin xyz="0 0.004 -0.018"/><geometry><box size="0.02 0.008 0.054"/></geometry>
      <material name="white"><color rgba="0.95 0.95 0.95 1"/></material>
    </visual>
  </link>
  <link name="fr3_rightfinger">
    <visual>
      <origin xyz="0 0.004 -0.018"/><geometry><box size="0.02 0.008 0.054"/></geometry>
      <material name="white"><color rgba="0.95 0.95 0.95 1"/></material>
    </visual>
  </link>
  <joint name="fr3_joint1" type="revolute">
    <parent link="fr3_link0"/><child link="fr3_link1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.7437" upper="2.7437" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint2" type="revolute">
    <parent link="fr3_link1"/><child link="fr3_link2"/>
    <origin xyz="0 0 0" rpy="-1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.7837" upper="1.7837" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint3" type="revolute">
    <parent link="fr3_link2"/><child link="fr3_link3"/>
    <origin xyz="0 -0.316 7.01660951563099e-17" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.9007" upper="2.9007" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint4" type="revolute">
    <parent link="fr3_link3"/><child link="fr3_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.0421" upper="-0.1518" velocity="2.62" effort="87"/>
  </joint>
  <joint name="fr3_joint5" type="revolute">
    <parent link="fr3_link4"/><child link="fr3_link5"/>
    <origin xyz="-0.0825 0.384 8.526512829121202e-17" rpy="-1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8065" upper="2.8065" velocity="5.26" effort="12"/>
  </joint>
  <joint name="fr3_joint6" type="revolute">
    <parent link="fr3_link5"/><child link="fr3_link6"/>
    <origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="0.5445" upper="4.5169" velocity="4.18" effort="12"/>
  </joint>
  <joint name="fr3_joint7" type="revolute">
    <parent link="fr3_link6"/><child link="fr3_link7"/>
    <origin xyz="0.088 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.0159" upper="3.0159" velocity="5.26" effort="12"/>
  </joint>
  <joint name="fr3_hand_tcp_joint" type="fixed">
    <parent link="fr3_link7"/><child link="fr3_hand_tcp"/>
    <origin xyz="0 0 0.2104" rpy="0 0 -0.7853981633974483"/>
  </joint>
  <joint name="fr3_finger_joint1" type="prismatic">
    <parent link="fr3_hand_tcp"/><child link="fr3_leftfinger"/>
    <origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.1" effort="70"/>
  </joint>
  <joint name="fr3_finger_joint2" type="prismatic">
    <parent link="fr3_hand_tcp"/><child link="fr3_rightfinger"/>
    <origin xyz="0 0 0" rpy="0 0 3.141592653589793"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.1" effort="70"/>
  </joint>
</robot>
