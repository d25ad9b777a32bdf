/// The framework class that each element of a xib or a storyboard stands for.
struct StockClasses {
  /// The elements that are not named after their class.
  private static let irregular: [String: String] = [
    "customObject": "NSObject", "placeholder": "NSObject", "exit": "NSObject",
    "constraint": "NSLayoutConstraint", "customView": "NSView", "customFormatter": "NSFormatter",
    "mapView": "MKMapView", "wkWebView": "WKWebView", "pdfView": "PDFView", "skView": "SKView",
    "sceneKitView": "SCNView", "arskView": "ARSKView", "arscnView": "ARSCNView", "arView": "ARView",
    "glkView": "GLKView", "glkViewController": "GLKViewController", "mtkView": "MTKView",
    "avPlayerView": "AVPlayerView", "avPlayerViewController": "AVPlayerViewController",
    "pongPressGestureRecognizer": "UILongPressGestureRecognizer",
  ]

  private static let irregularByPlatform: [Nib.Platform: [String: String]] = [
    .macOS: [
      "webView": "WebView", "containerView": "NSView", "viewLayoutGuide": "NSLayoutGuide",
      "controllerPlaceholder": "NSViewController", "pagecontroller": "NSPageController",
    ],
    .iOS: [
      "containerView": "UIView", "viewLayoutGuide": "UILayoutGuide",
      "viewControllerLayoutGuide": "_UILayoutGuide", "collectionViewCellContentView": "UIView",
      "viewControllerPlaceholder": "UIViewController", "hostingController": "UIHostingController",
    ],
    .watchOS: [
      "imageView": "WKInterfaceImage", "tableRow": "NSObject", "mapView": "WKInterfaceMap",
      "spriteKitScene": "WKInterfaceSKScene", "sceneKitScene": "WKInterfaceSCNScene",
      "notificationController": "WKUserNotificationInterfaceController",
      "hostingController": "WKHostingController", "glanceController": "WKInterfaceController",
      "controllerPlaceholder": "WKInterfaceController", "notificationCategory": "NSObject",
    ],
  ]

  private let platform: Nib.Platform
  private var known: [String: String]

  init(platform: Nib.Platform) {
    self.platform = platform
    let own = Self.irregularByPlatform[platform] ?? Self.irregularByPlatform[.iOS] ?? [:]
    known = Self.irregular.merging(own) { $1 }
  }

  /// An element that is not listed, such as a later Xcode's, is named by the framework's custom.
  mutating func name(of element: String) -> String {
    if let name = known[element] { return name }
    let prefix =
      switch platform {
      case .macOS: "NS"
      case .watchOS: element.hasSuffix("Recognizer") ? "WK" : "WKInterface"
      default: "UI"
      }
    let name = prefix + element.capitalizedFirst
    known[element] = name
    return name
  }
}
