export default function () {
  void Promise.reject(new Error("in the background")); // fails: in the background
}
