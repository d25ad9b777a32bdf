/// Source documents for the tests.
enum Sample {
  static let macXib = """
    <?xml version="1.0" encoding="UTF-8"?>
    <document type="com.apple.InterfaceBuilder3.Cocoa.XIB" targetRuntime="MacOSX.Cocoa">
      <objects>
        <customObject id="-2" customClass="Inspector" customModule="App">
          <connections><outlet property="window" destination="w" id="c1"/></connections>
        </customObject>
        <customObject id="-3" customClass="NSApplication"/>
        <window releasedWhenClosed="NO" visibleAtLaunch="NO" id="w">
          <customView key="contentView" id="v" customClass="Canvas">
            <subviews>
              <button id="b">
                <connections>
                  <action selector="save:" target="-1" id="c2"/>
                  <binding destination="m" name="enabled" keyPath="isDirty" id="c3"/>
                </connections>
              </button>
            </subviews>
            <userDefinedRuntimeAttributes>
              <userDefinedRuntimeAttribute type="number" keyPath="radius">
                <real key="value" value="4.0"/>
              </userDefinedRuntimeAttribute>
              <userDefinedRuntimeAttribute type="boolean" keyPath="shaded" value="YES"/>
            </userDefinedRuntimeAttributes>
          </customView>
        </window>
        <customObject id="m" customClass="Model"/>
        <customObject id="-1" customClass="FirstResponder"/>
      </objects>
    </document>
    """

  /// The same document as Xcode 3 or 4 would save it.
  static let oldMacXib = """
    <archive type="com.apple.InterfaceBuilder3.Cocoa.XIB" version="7.10"><data>
      <array key="IBDocument.RootObjects">
        <object class="NSCustomObject" id="10"><string key="NSClassName">App.Inspector</string></object>
        <object class="NSCustomObject" id="11"><string key="NSClassName">FirstResponder</string></object>
        <object class="NSCustomObject" id="12"><string key="NSClassName">NSApplication</string></object>
        <object class="NSWindowTemplate" id="13">
          <int key="NSWTFlags">1073741824</int>
          <object class="NSView" key="NSWindowView" id="14">
            <array key="NSSubviews"><object class="NSButton" id="15"/></array>
          </object>
        </object>
        <object class="NSCustomObject" id="16"><reference key="NSClassName" ref="30"/></object>
      </array>
      <string id="30" type="base64-UTF8">TW9kZWw</string>
      <object class="IBObjectContainer" key="IBDocument.Objects">
        <array key="connectionRecords">
          \(connection("IBOutletConnection", "window", source: 10, destination: 13))
          \(connection("IBActionConnection", "save:", source: 11, destination: 15))
          \(connection("IBBindingConnection", "enabled: isDirty", source: 15, destination: 16, binding))
        </array>
        <object class="IBMutableOrderedSet" key="objectRecords"><array key="orderedObjects">
          <object class="IBObjectRecord"><int key="objectID">0</int><array key="object" id="0"/></object>
          \([(-2, 10, 0), (-3, 12, 0), (3, 15, 14), (1, 13, 0), (2, 14, 13), (4, 16, 0), (-1, 11, 0)].map(record).joined())
        </array></object>
        <object class="NSMutableDictionary" key="flattenedProperties">
          <object class="NSArray" key="dict.sortedKeys">
            <bool key="EncodedWithXMLCoder">YES</bool>
            <string>2.CustomClassName</string><string>2.IBAttributePlaceholdersKey</string>
          </object>
          <object class="NSArray" key="dict.values">
            <string>Canvas</string>
            <object class="NSMutableDictionary">
              <string key="NS.key.0">IBUserDefinedRuntimeAttributesPlaceholderName</string>
              <object class="IBUserDefinedRuntimeAttributesPlaceholder" key="NS.object.0">
                <array key="userDefinedRuntimeAttributes">
                  \(attribute("radius", "number", #"<real key="value" value="4"/>"#))
                  \(attribute("shaded", "boolean", #"<integer key="value" value="1"/>"#))
                </array>
              </object>
            </object>
          </object>
        </object>
      </object>
    </data></archive>
    """

  static let storyboard = """
    <document targetRuntime="iOS.CocoaTouch" initialViewController="list">
      <device id="retina"/>
      <scenes>
        <scene sceneID="s1"><objects>
          <customObject id="helper" customClass="Helper"/>
          <tableViewController storyboardIdentifier="List" id="list" sceneMemberID="viewController">
            <tableView key="view" id="table">
              <prototypes>
                <tableViewCell reuseIdentifier="Row" id="row">
                  <subviews><label id="title"/></subviews>
                  <connections>
                    <outlet property="title" destination="title" id="c1"/>
                    <outlet property="list" destination="list" id="c2"/>
                    <segue destination="detail" kind="show" identifier="open" id="c3"/>
                  </connections>
                </tableViewCell>
              </prototypes>
              <sections><tableViewSection id="section">
                <cells><tableViewCell id="fixed"/></cells>
              </tableViewSection></sections>
              <connections><outlet property="dataSource" destination="list" id="c4"/></connections>
            </tableView>
          </tableViewController>
          <exit id="exit" sceneMemberID="exit"/>
        </objects></scene>
        <scene sceneID="s2"><objects>
          <viewControllerPlaceholder storyboardName="Detail" id="detail" sceneMemberID="viewController"/>
        </objects></scene>
      </scenes>
    </document>
    """

  /// An iOS xib whose owner has the id `owner`, and those connections.
  static func xib(
    _ objects: String, owner connections: String = "", runtime: String = "iOS.CocoaTouch"
  ) -> String {
    """
    <document targetRuntime="\(runtime)"><objects>
      <placeholder placeholderIdentifier="IBFilesOwner" id="owner"><connections>\(connections)</connections></placeholder>
      \(objects)
    </objects></document>
    """
  }

  static func outlet(_ property: String, _ destination: String) -> String {
    #"<outlet property="\#(property)" destination="\#(destination)"/>"#
  }

  /// An element with an id and connections.
  static func object(_ tag: String, _ id: String, class name: String = "", _ connections: String...)
    -> String
  {
    #"<\#(tag) id="\#(id)" customClass="\#(name)"><connections>\#(connections.joined())</connections></\#(tag)>"#
  }

  private static let binding = """
    <object class="NSNibBindingConnector" key="connector">\
    <string key="NSBinding">enabled</string><string key="NSKeyPath">isDirty</string></object>
    """

  private static func connection(
    _ kind: String, _ label: String, source: Int, destination: Int, _ more: String = ""
  ) -> String {
    """
    <object class="IBConnectionRecord"><object class="\(kind)" key="connection">\
    <string key="label">\(label)</string><reference key="source" ref="\(source)"/>\
    <reference key="destination" ref="\(destination)"/>\(more)</object></object>
    """
  }

  private static func record(id: Int, object: Int, parent: Int) -> String {
    """
    <object class="IBObjectRecord"><int key="objectID">\(id)</int>\
    <reference key="object" ref="\(object)"/><reference key="parent" ref="\(parent)"/></object>
    """
  }

  private static func attribute(_ keyPath: String, _ type: String, _ value: String) -> String {
    """
    <object class="IBUserDefinedRuntimeAttribute"><string key="keyPath">\(keyPath)</string>\(value)\
    <string key="typeIdentifier">com.apple.InterfaceBuilder.userDefinedRuntimeAttributeType.\(type)</string>\
    </object>
    """
  }
}
