export default "build";
