import Foundation
import MortalCheck
import TestSupport
import Testing

@Suite struct XcodeProjectTests {
  /// An app with `Listed/Main.swift`, the files in `members`, and the folder `Synced` without its
  /// `Left.swift`.
  private func project(members: [String] = [], settings: String = "") -> String {
    let files = ["Main.swift"] + members
    let objects = files.enumerated().map { index, name in
      """
      F\(index) = { isa = PBXFileReference; path = "\(name)"; sourceTree = "<group>"; };
      B\(index) = { isa = PBXBuildFile; fileRef = F\(index); };
      """
    }
    func list(_ prefix: String) -> String { files.indices.map { "\(prefix)\($0)," }.joined() }
    return """
      // !$*UTF8*$!
      { rootObject = P; objects = {
        \(objects.joined())
        P = { isa = PBXProject; mainGroup = G; targets = (T); };
        G = { isa = PBXGroup; children = (L, Y, G); sourceTree = "<group>"; };
        L = { isa = PBXGroup; path = Listed; children = (\(list("F"))); sourceTree = "<group>"; };
        Y = { isa = PBXFileSystemSynchronizedRootGroup; path = Synced; exceptions = (X); sourceTree = "<group>"; };
        X = { isa = PBXFileSystemSynchronizedBuildFileExceptionSet; membershipExceptions = (Left.swift); target = T; };
        T = { isa = PBXNativeTarget; buildPhases = (S); fileSystemSynchronizedGroups = (Y); buildConfigurationList = C; };
        S = { isa = PBXSourcesBuildPhase; files = (\(list("B"))); };
        C = { isa = XCConfigurationList; buildConfigurations = (D); };
        D = { isa = XCBuildConfiguration; buildSettings = { \(settings) }; };
      }; }
      """
  }

  /// Each scene's `Screen` lacks the outlets `title` and `icon`.
  private func storyboard(scenes: [String]) -> String {
    let bodies = scenes.map { id in
      let segue =
        id == "first" && scenes.contains("next")
        ? "<segue destination='next' kind='show' identifier='onward' id='g'/>" : ""
      return """
        <scene sceneID='s\(id)'><objects><viewController id='\(id)' storyboardIdentifier='\(id)ID' customClass='Screen'><view key='view' id='v\(id)'/><connections><outlet property='title' destination='v\(id)' id='a\(id)'/><outlet property='icon' destination='v\(id)' id='b\(id)'/>\(segue)</connections></viewController></objects></scene>
        """
    }
    return """
      <document type="com.apple.InterfaceBuilder3.CocoaTouch.Storyboard.XIB" targetRuntime="iOS.CocoaTouch" initialViewController="first"><scenes>
      \(bodies.joined(separator: "\n"))
      </scenes></document>
      """
  }

  private let screen = "class Screen: UIViewController {}\n"

  @Test(arguments: [("", "suspect"), ("let card = Card()", "probable")])
  func anAppDelegateShowsThatAnUnusedNibIsDead(code: String, confidence: String) throws {
    let outcome = try check([
      "App.swift": "class App: UIResponder, UIApplicationDelegate {}\n" + code,
      "Card.swift": "class Card: UIView {}",
      "Card.xib": """
      <document type="com.apple.InterfaceBuilder3.CocoaTouch.XIB" targetRuntime="iOS.CocoaTouch">\
      <objects><view id='v' customClass='Card'><connections>\
      <outlet property='gone' destination='v' id='c'/></connections></view></objects></document>
      """,
    ])
    #expect(outcome.lines == ["Card.xib:1 outlet-missing-property \(confidence)"])
  }

  @Test func aProjectAsAPathHasTheFilesOfItsTargets() throws {
    let folder = try Workspace.newFolder(with: [
      "App.xcodeproj/project.pbxproj": project(), "Listed/Main.swift": leak(in: "Main"),
      "Listed/Old.swift": leak(in: "Old"), "Synced/Deep/New.swift": leak(in: "New"),
      "Synced/Left.swift": leak(in: "Left"),
    ])
    let outcome = try Checker().check([folder.appending(path: "App.xcodeproj").path])
    #expect(outcome.owners == ["Main", "New"])
    #expect(outcome.gaps == [])
  }

  @Test func aMemberThatIsMissingIsAGap() throws {
    let folder = try Workspace.newFolder(with: [
      "App.xcodeproj/project.pbxproj": project(members: ["Gone.swift"]), "Listed/Main.swift": "",
      "Synced/New.swift": "",
    ])
    let outcome = try Checker().check([folder.appending(path: "App.xcodeproj").path])
    #expect(outcome.summary.problems.map(\.fileStem) == ["Gone"])
    #expect(outcome.gaps.count == 1)
  }

  @Test func aDamagedProjectIsNamed() throws {
    let folder = try Workspace.newFolder(with: [
      "App.xcodeproj/project.pbxproj": "{ objects = <<<<<<< HEAD", "Main.swift": screen,
      "Main.storyboard": storyboard(scenes: ["first"]),
    ])
    let outcome = try check(folder: folder)
    #expect(outcome.lines == ["Main.storyboard:2 outlet-missing-property probable"])
    #expect(outcome.notes.first?.hasSuffix("it is not a valid property list") == true)
    let error = #expect(throws: CheckError.self) {
      try Checker().check([folder.appending(path: "App.xcodeproj").path])
    }
    #expect(error?.description.hasSuffix("it is not a valid property list") == true)
  }

  @Test(arguments: [
    ("Listed", "let name = \"Shop\"", "", "Shop.storyboard is in no target"),
    ("Synced", "", "", "no code was found that loads Shop.storyboard"),
    ("Synced", "let name = \"Shop\"", "", nil),
    ("Synced", "enum Board: String { case shop }", "", nil),
    ("Synced", "", "INFOPLIST_KEY_UIMainStoryboardFile = Shop;", nil),
  ])
  func aNibThatNothingLoadsIsOnlySuspect(
    folder: String, code: String, settings: String, doubt: String?
  ) throws {
    let outcome = try check([
      "App.xcodeproj/project.pbxproj": project(settings: settings),
      "Listed/Main.swift": screen + code,
      "\(folder)/Shop.storyboard": storyboard(scenes: ["first"]),
    ])
    #expect(outcome.findings.map(\.doubt) == [doubt])
  }

  @Test(arguments: [("onward", "probable"), ("other", "suspect")])
  func eachSceneThatCanBeReachedIsOneFirmFinding(segue: String, confidence: String) throws {
    let outcome = try check([
      "App.xcodeproj/project.pbxproj": project(members: ["Main.storyboard"]),
      "Listed/Main.swift": screen + "let identifiers = [\"namedID\", \"\(segue)\"]",
      "Listed/Main.storyboard": storyboard(scenes: ["first", "next", "named", "lost"]),
      "Info.plist":
        "<plist><dict><key>UIMainStoryboardFile</key><string>Main</string></dict></plist>",
    ])
    let confidences = outcome.findings.map(\.confidence.rawValue)
    #expect(confidences == ["probable", confidence, "probable", "suspect"])
    #expect(outcome.findings[0].message.hasPrefix("the outlets 'title' and 'icon' are connected"))
  }

  @Test func aNibMeansTheClassOfItsOwnTarget() throws {
    let outcome = try check([
      "App.xcodeproj/project.pbxproj": project(members: ["Old/Main.storyboard"]),
      "Listed/Main.swift": "class Screen: UIViewController { @IBOutlet var title, icon: UIView? }",
      "Listed/Old/Screen.swift": screen,
      "Listed/Old/Main.storyboard": storyboard(scenes: ["first"]),
    ])
    #expect(outcome.lines == [])
  }
}
